# Builds, tests and lints on the CPU. The tests that need a GPU report as skipped.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: debian:12
      # The Slurm test makes network and mount namespaces of its own.
      options: --init --privileged
    steps:
      - name: Install git
        run: apt-get update -qq && apt-get install -qq -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - name: Test and lint
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          bash .ci/run
