name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      # .ci/run needs root on Debian 12. This image has Node and git too.
      image: node:20-bookworm
      # GIMP's Debian 13 root is made and entered with mounts and namespaces. --init reaps what the tests kill.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - name: Prepare the container
        run: |
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends python3-venv
      - run: bash .ci/run
        env:
          # The corpus is other people's work, and is not in the repository.
          EASEL_TEST_NO_CORPUS: "1"
