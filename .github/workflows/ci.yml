name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # `make test-desktop` takes a Python for Windows from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run

  dist:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: tools/dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            dist/whyload-*
            dist/SHA256SUMS

  # Each system builds from source with its own compiler, and then tries the cross-built wheel.
  native:
    needs: dist
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, macos-15-intel, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: python -m pip install ninja numpy
      - name: Build
        env:
          CC: ${{ runner.os == 'macOS' && 'clang' || 'gcc' }}
        run: cmake -S . -B build -G Ninja -DWHYLOAD_TESTS=ON && cmake --build build
      - name: Unit tests
        run: for test in build/unit/test_*; do "$test"; done
      - name: Compare with real imports
        run: python .github/smoke.py build/whyload
      - name: Walk the desktop journey with the cross-built executable
        run: |
          python -m pip install --no-index --find-links dist --target cross-built whyload
          python tests/support/journey.py "$(find cross-built/bin -name 'whyload*' | head -1)"
      - name: Compare again, from the wheel
        run: |
          python -m pip install --no-index --find-links dist whyload
          python .github/smoke.py python -m whyload
