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
  # The runners have no GPU, so the cuda and hip presets are built and then run on the host.
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    container: ${{ matrix.image || 'debian:12' }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - command: matrix openmp
          - command: matrix release
          - command: matrix openmp-clang fast-math minimal aarch64
          - command: matrix gcc-latest clang-latest cuda12
            conda: true
          - command: matrix sanitize tsan
          - command: matrix checked kokkos
          - command: matrix hip-sim
          - command: matrix hip6
            image: debian:forky
            packages: hipcc libamdhip64-dev librocprim-dev
          - command: matrix cuda-sim cuda
            image: nvidia/cuda:13.0.0-devel-ubuntu24.04
          - command: mutations --few
            image: nvidia/cuda:13.0.0-devel-ubuntu24.04
          - command: package
          - command: package nvcc
            image: nvidia/cuda:13.0.0-devel-ubuntu24.04
          - command: lint
    env:
      CCACHE_DIR: /tmp/ccache
      CCACHE_MAXSIZE: 400M
    steps:
      - run: apt-get update -qq && apt-get install -qq -y --no-install-recommends git ca-certificates bzip2 ${{ matrix.packages }}
      - uses: actions/checkout@v4
      - if: matrix.conda
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-${{ strategy.job-index }}-${{ github.sha }}
          restore-keys: ccache-${{ strategy.job-index }}-
      - run: ./run ${{ matrix.command }}
