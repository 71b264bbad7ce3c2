name: Tests

on:
  workflow_call:

permissions:
  contents: read

jobs:
  tier:
    name: ${{ matrix.script }} on Node ${{ matrix.node }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
        script: [test, "test:mutants", "test:scenarios"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      # The tests install the sandbox's programs with micromamba, which this puts on PATH.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          generate-run-shell: false
      - run: npm run ${{ matrix.script }}
