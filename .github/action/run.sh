#!/usr/bin/env bash
# The action's three runs of the tool: harvest, seal and annotate.
set -eo pipefail

# Paths in the inputs start at the workspace, like those of any other action.
absolute() { if [[ $1 == /* || $1 == ?:* ]]; then echo "$1"; else echo "$GITHUB_WORKSPACE/$1"; fi; }

bar=()
if [[ -n $BAR ]]; then bar+=("--bar=$BAR"); fi
if [[ -n $ATTESTATION ]]; then bar+=("--attestation=$ATTESTATION"); fi

terms=("${bar[@]}")
if [[ -n $BASELINE ]]; then
    terms+=("--baseline=$(absolute "$BASELINE")")
    if [[ -n $BASELINE_SIGNER ]]; then terms+=("--signer=$BASELINE_SIGNER"); fi
    while read -r change; do
        if [[ -n $change ]]; then terms+=("--allow=$change"); fi
    done <<<"$ALLOW"
fi

cd "$DIRECTORY"
case $1 in
harvest)
    if [[ -n $IMPORT ]]; then
        find "$(absolute "$IMPORT")" -type f -name '*.bundle' -exec cargo-joulespec import --locked {} +
    fi
    if [[ -n $SHARD ]]; then terms+=("--shard=$SHARD"); fi
    exec cargo-joulespec harvest --locked --verbose --format json "${terms[@]}" >"$RESULTS/result.json"
    ;;
seal)
    if [[ ! -s $RESULTS/result.json ]]; then
        echo "::error::The harvest could not run. The step before this one says why."
        exit 2
    fi
    jq -r '"conformant=\(.conformant)", "grade=\(.grade // "")"' "$RESULTS/result.json" >>"$GITHUB_OUTPUT"
    cp .joulespec/receipt.cose "$RESULTS/"
    cargo-joulespec export "${bar[@]}" "$RESULTS/evidence.bundle"
    if [[ -z $SHARD ]]; then
        cargo-joulespec report "${terms[@]}" -o "$RESULTS/report.html"
        cargo-joulespec report "${terms[@]}" -o "$RESULTS/junit.xml"
    fi
    ;;
annotate)
    if [[ -n $BUNDLE_URL ]]; then terms+=("--bundle-url=$BUNDLE_URL"); fi
    exec cargo-joulespec report --format github "${terms[@]}"
    ;;
esac
