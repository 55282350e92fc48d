# Splits the harvest over a matrix, and seals one receipt. Replace OWNER and REF.
name: Conformance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  shard:
    # Shards must sign with one key. A fork has no secret, so there the last job harvests it all.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/joulespec@REF
        with:
          key: ${{ secrets.JOULESPEC_KEY }}
          shard: ${{ matrix.part }}/${{ strategy.job-total }}
          artifact: joulespec-shard-${{ matrix.part }}

  seal:
    needs: shard
    # It runs whatever a failed or missing shard left undone, and gives the one verdict.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: mkdir -p "$RUNNER_TEMP/shards"
      - uses: actions/download-artifact@v7
        with:
          pattern: joulespec-shard-*
          path: ${{ runner.temp }}/shards
      - uses: OWNER/joulespec@REF
        with:
          key: ${{ secrets.JOULESPEC_KEY }}
          import: ${{ runner.temp }}/shards
