name: Sealane
description: Verify every lane against its pin, and fail a pull request that weakens the gate.

inputs:
  base:
    description: The revision to compare with. Outside a pull request or a merge queue it is empty, and only the pins are verified.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  approve:
    description: The digest of the weakenings that a reviewer accepts. Take it from outside the checkout, such as a repository variable.
    default: ""
  signers:
    description: The ed25519 keys whose receipts are believed, in place of the checkout's. Take them from a repository variable.
    default: ""
  release:
    description: Whether every holdout must be attested for this code.
    default: "false"
  allow-baseline:
    description: With release, whether known failures are accepted.
    default: "false"
  working-directory:
    description: The folder that holds lanes/.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false  # The project's own Python stays first on PATH.

    - name: Install Sealane apart from the project
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/sealane"
        "$RUNNER_TEMP/sealane/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - name: Verify
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        APPROVE: ${{ inputs.approve }}
        SIGNERS: ${{ inputs.signers }}
        RELEASE: ${{ inputs.release }}
        ALLOW_BASELINE: ${{ inputs.allow-baseline }}
        WORKSPACE: ${{ inputs.working-directory }}
      run: |
        flags=()
        if [ -n "$BASE" ]; then flags+=("--base=$BASE" "--approve=$APPROVE"); fi
        if [ "$RELEASE" != false ]; then
          flags+=(--release)
          if [ "$ALLOW_BASELINE" = true ]; then flags+=(--allow-baseline); fi
        fi
        if [ -n "$SIGNERS" ]; then export SEALANE_SIGNERS="$SIGNERS"; fi
        sealane=("$RUNNER_TEMP/sealane/bin/sealane" -C "$WORKSPACE")
        status=0
        "${sealane[@]}" verify "${flags[@]}" || status=$?
        if [ "$status" != 0 ]; then
          echo "**Verification failed with exit code $status. The log has the details.**" >> "$GITHUB_STEP_SUMMARY"
          echo >> "$GITHUB_STEP_SUMMARY"
        fi
        "${sealane[@]}" report --format md --out - >> "$GITHUB_STEP_SUMMARY" || true
        "${sealane[@]}" report > /dev/null || true
        exit "$status"
