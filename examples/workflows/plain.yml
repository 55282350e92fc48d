# Fails unless every clause reaches the bar. Copy it to .github/workflows/, and replace OWNER and REF.
name: Conformance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  harvest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/joulespec@REF
        with:
          key: ${{ secrets.JOULESPEC_KEY }}
