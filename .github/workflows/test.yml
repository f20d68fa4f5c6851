name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  DESKHAND_TEST_WIDE: 1

jobs:
  # In Debian, as Ubuntu has Firefox and Chromium only as snaps. No engine answers there, so the image's tests run apart.
  suite:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: node:24-bookworm
      options: --init --shm-size 1g
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: scripts/test --shard ${{ matrix.shard }}/2

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: scripts/test test/image
        env:
          DESKHAND_TEST_ENGINE: docker
