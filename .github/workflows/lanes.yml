# Verifies every lane against its pin. Copy it into your own repository, and have the install step
# install sealane and whatever your deciders and oracles import.
name: lanes

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # so that a holdout ledger that was rolled back is seen
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: python -m pip install .
      - name: Verify the pins
        run: sealane verify
      - name: Write the reports
        if: ${{ !cancelled() }}
        run: |
          sealane report
          sealane report --format md --out - >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: lane-reports
          path: reports/html/
