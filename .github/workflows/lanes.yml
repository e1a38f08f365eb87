# Verifies every lane against its pin and, in a pull request, against the base. docs/pull-requests.md has the
# version to copy into your own repository.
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
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # for the merge base, and so that a holdout ledger that was rolled back is seen
          persist-credentials: false
      - uses: ./
        with:
          approve: ${{ vars.SEALANE_APPROVE }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: lane-reports
          path: reports/html/
