#!/usr/bin/env bash
# Works out the action's folders and cache keys.
set -euo pipefail

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }
digest() { git hash-object --stdin | cut -c1-16; }
fail() { echo "::error::$1" && exit 2; }

[[ $ENFORCE == true || $ENFORCE == false ]] || fail "The input 'enforce' must be true or false."
[[ -f $DIRECTORY/harvest.toml ]] || fail "The input 'directory' names no folder with a harvest.toml."

# A tag can move and a local action has none, so the tool is known by its sources.
sources=$(cd "$GITHUB_ACTION_PATH" && find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | git hash-object --stdin-paths | digest)
runner="$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}"
output tool "$RUNNER_TEMP/joulespec-tool"
output tool-key "joulespec-tool-$runner-$sources"
echo "$RUNNER_TEMP/joulespec-tool/bin" >>"$GITHUB_PATH"

cd "$DIRECTORY"
workspace=$(cargo metadata --no-deps --format-version 1)
lock="$(jq -r .workspace_root <<<"$workspace")/Cargo.lock"
job=$(printf '%s\n' "$runner" "$CACHE_KEY" "$DIRECTORY" "$SHARD" | digest)
dependencies=$({ rustc -vV && if [[ -f $lock ]]; then cat "$lock"; fi; } | digest)

output builds "$(jq -r .target_directory <<<"$workspace")/joulespec"
output builds-prefix "joulespec-builds-$job-"
output builds-key "joulespec-builds-$job-$dependencies"
output store "$(pwd -W 2>/dev/null || pwd)/.joulespec" # Git Bash has -W for a Windows path.
output store-prefix "joulespec-store-$job-"
output store-key "joulespec-store-$job-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"

# Outside the checkout, where the results would become part of the artifact that they describe.
results="$RUNNER_TEMP/joulespec-results-$job"
rm -rf "$results"
mkdir -p "$results"
output results "$results"
