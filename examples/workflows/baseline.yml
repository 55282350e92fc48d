# For a project that does not conform yet: main records where it stands, and a pull request fails
# if anything got worse. Replace OWNER, REF and the public key, and merge it with one run on main.
name: Conformance

on:
  push:
    branches: [main]
  pull_request:
    branches: [main]
    types: [opened, synchronize, reopened, labeled, unlabeled]
  schedule:
    - cron: "0 4 * * 1" # Artifacts expire, so a quiet main renews its baseline.

permissions:
  contents: read
  actions: read

jobs:
  record:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/joulespec@REF
        with:
          key: ${{ secrets.JOULESPEC_KEY }}
          enforce: false

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Fetch the latest bundle of main
        env:
          GH_TOKEN: ${{ github.token }}
        # A fork's branch can be called main too, so runs for pull requests are left out.
        run: |
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch main --status success --limit 100 \
            --json databaseId,event --jq 'map(select(.event != "pull_request"))[0].databaseId // empty')
          gh run download "${run:?this workflow has not yet run on main}" --name joulespec --dir "$RUNNER_TEMP/main"
      - uses: OWNER/joulespec@REF
        with:
          key: ${{ secrets.JOULESPEC_KEY }}
          baseline: ${{ runner.temp }}/main/evidence.bundle
          # The secret's public half, as `cargo joulespec key` prints it. Forks need it spelled out.
          baseline-signer: ed25519:PUBLIC_KEY
          # Only those with triage rights or more can put a label on a pull request.
          allow: |
            ${{ contains(github.event.pull_request.labels.*.name, 'reworded clause') && 'reworded' || '' }}
            ${{ contains(github.event.pull_request.labels.*.name, 'removed clause') && 'removed' || '' }}
            ${{ contains(github.event.pull_request.labels.*.name, 'new counter-artifact') && 'counter-swapped' || '' }}
