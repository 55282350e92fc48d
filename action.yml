name: cargo joulespec
description: Harvests evidence for each clause of a specification, annotates what falls short, and uploads the receipt, the bundle and the report.
branding:
  icon: check-circle
  color: green

inputs:
  directory:
    description: The folder of harvest.toml.
    default: .
  key:
    description: The signing key as PEM text, from a secret. Left empty, as on a fork's pull request, the runner makes a key of its own.
    default: ""
  bar:
    description: The grade that every clause must reach, in place of that in harvest.toml.
    default: ""
  attestation:
    description: The attestation that every clause must reach, in place of that in harvest.toml.
    default: ""
  baseline:
    description: A bundle. The step then fails on what got worse since, not on conformance.
    default: ""
  baseline-signer:
    description: The public key that must have sealed the baseline.
    default: ""
  allow:
    description: Changes since the baseline that are meant, one KIND or KIND:CLAUSE a line.
    default: ""
  shard:
    description: K/N, to harvest one part of the clauses and upload its bundle without a report.
    default: ""
  import:
    description: A folder whose *.bundle files, at any depth, are imported before the harvest.
    default: ""
  enforce:
    description: With false, the step fails only if the harvest could not run.
    default: "true"
  artifact:
    description: The name of the uploaded artifact, which must be unique in the run.
    default: joulespec
  cache-key:
    description: Part of the cache keys. Change it to start afresh, or to keep the jobs of a matrix apart.
    default: v1

outputs:
  passed:
    description: true or false, for conformance or else for the baseline.
    value: ${{ steps.harvest.outcome == 'success' }}
  conformant:
    description: true or false.
    value: ${{ steps.seal.outputs.conformant }}
  grade:
    description: The grade of the weakest clause; empty if it has none.
    value: ${{ steps.seal.outputs.grade }}
  results:
    description: The folder of receipt.cose, evidence.bundle, result.json, report.html and junit.xml.
    value: ${{ steps.prepare.outputs.results }}
  bundle-url:
    description: Where the uploaded artifact is.
    value: ${{ steps.upload.outputs.artifact-url }}

# Inputs reach the scripts as variables, never as shell text. `exec` leaves no shell behind whose
# environment a test could read the key from.
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        CACHE_KEY: ${{ inputs.cache-key }}
        SHARD: ${{ inputs.shard }}
        ENFORCE: ${{ inputs.enforce }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/prepare.sh"

    - id: tool
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.tool }}
        key: ${{ steps.prepare.outputs.tool-key }}
    - if: steps.tool.outputs.cache-hit != 'true'
      shell: bash
      env:
        TOOL: ${{ steps.prepare.outputs.tool }}
      # From its own folder, so that the project's toolchain file and cargo settings stay out of it.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$TOOL" --target-dir "$TOOL-build"
    - if: steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.tool }}
        key: ${{ steps.prepare.outputs.tool-key }}

    - id: builds
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.builds }}
        key: ${{ steps.prepare.outputs.builds-key }}
        restore-keys: ${{ steps.prepare.outputs.builds-prefix }}
    # A harvest reuses only its own key's witnesses, so without the secret the store is of no use.
    - if: inputs.key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.store }}
        key: ${{ steps.prepare.outputs.store-key }}
        restore-keys: ${{ steps.prepare.outputs.store-prefix }}

    - id: harvest
      continue-on-error: true
      shell: bash
      env:
        JOULESPEC_KEY: ${{ inputs.key }}
        DIRECTORY: ${{ inputs.directory }}
        RESULTS: ${{ steps.prepare.outputs.results }}
        BAR: ${{ inputs.bar }}
        ATTESTATION: ${{ inputs.attestation }}
        BASELINE: ${{ inputs.baseline }}
        BASELINE_SIGNER: ${{ inputs.baseline-signer }}
        ALLOW: ${{ inputs.allow }}
        SHARD: ${{ inputs.shard }}
        IMPORT: ${{ inputs.import }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/run.sh" harvest

    - id: seal
      shell: bash
      env:
        JOULESPEC_KEY: ${{ inputs.key }}
        DIRECTORY: ${{ inputs.directory }}
        RESULTS: ${{ steps.prepare.outputs.results }}
        BAR: ${{ inputs.bar }}
        ATTESTATION: ${{ inputs.attestation }}
        BASELINE: ${{ inputs.baseline }}
        BASELINE_SIGNER: ${{ inputs.baseline-signer }}
        ALLOW: ${{ inputs.allow }}
        SHARD: ${{ inputs.shard }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/run.sh" seal

    - id: upload
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.prepare.outputs.results }}
        if-no-files-found: error
        overwrite: true

    - if: inputs.shard == ''
      shell: bash
      env:
        JOULESPEC_KEY: ${{ inputs.key }}
        DIRECTORY: ${{ inputs.directory }}
        BAR: ${{ inputs.bar }}
        ATTESTATION: ${{ inputs.attestation }}
        BASELINE: ${{ inputs.baseline }}
        BASELINE_SIGNER: ${{ inputs.baseline-signer }}
        ALLOW: ${{ inputs.allow }}
        BUNDLE_URL: ${{ steps.upload.outputs.artifact-url }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/run.sh" annotate

    # Saved before the verdict, since a run that falls short is the one most often repeated.
    - if: steps.builds.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.builds }}
        key: ${{ steps.prepare.outputs.builds-key }}
    - if: inputs.key != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.store }}
        key: ${{ steps.prepare.outputs.store-key }}

    - if: steps.harvest.outcome != 'success' && inputs.enforce == 'true'
      shell: bash
      run: |
        echo "The harvest fell short: see the annotations, the summary or the uploaded artifact."
        exit 1
