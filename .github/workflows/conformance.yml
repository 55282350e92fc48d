# Holds this repository to its own specification, and publishes the receipt and the bundle.
name: Self-conformance

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  harvest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          # The tool that signs is built from this checkout, so a pull request gets no key.
          key: ${{ github.event_name != 'pull_request' && secrets.JOULESPEC_KEY || '' }}

  attach:
    if: github.event_name == 'release'
    needs: harvest
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: joulespec
      - name: Attach the evidence to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.event.release.tag_name }}
        run: gh release upload --clobber -- "$TAG" receipt.cose evidence.bundle report.html
