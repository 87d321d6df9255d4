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
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    container:
      image: debian:12 # the distribution that firesight has been tried on
      options: --init --shm-size 4g # tests kill processes, and Ray shares memory
      volumes:
        - /usr/local/lib/android:/host/android
        - /usr/share/dotnet:/host/dotnet
    env:
      CCACHE_DIR: /tmp/ccache
      CCACHE_MAXSIZE: 500M
      PIP_NO_CACHE_DIR: "1"
    steps:
      - name: Make room for torch and its CUDA libraries
        run: rm -rf /host/android/* /host/dotnet/*
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: .ci/run --all
