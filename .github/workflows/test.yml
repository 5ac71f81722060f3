name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      SHROUDCAM_CACHE: ${{ github.workspace }}/build/cache
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/cache@v6
        with:
          path: build/cache
          key: models-${{ runner.os }}-${{ hashFiles('shroudcam/models/**') }}
      - name: Install the system packages
        if: runner.os == 'Linux'
        run: sudo python3 -B -c "import run; run.install_test_packages()"
      - run: python run.py test

  pytorch:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      SHROUDCAM_CACHE: ${{ github.workspace }}/build/cache
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v7
      - id: python
        run: echo "version=$(cat .python-version)" >>"$GITHUB_OUTPUT"
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: shroudcam
          create-args: -c conda-forge python=${{ steps.python.outputs.version }} detectron2=*=cpu* torchvision pip
          cache-environment: true
      - uses: actions/cache@v6
        with:
          path: build/cache
          key: models-${{ runner.os }}-${{ hashFiles('shroudcam/models/**') }}
      - run: pip install -e . pytest rfdetr==1.13.0
      - name: Fail rather than skip if a package does not import
        run: python -c "import detectron2.engine, rfdetr, torchvision"
      - run: >-
          pytest tests/models/test_contract.py tests/models/test_detectron2.py
          tests/models/test_against_rfdetr.py tests/room_training/test_alexnet.py

  install:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            install: packaging/linux/install.sh --no-system
            command: '"$HOME/.local/bin/shroudcam"'
            uninstall: packaging/linux/uninstall.sh
          - os: macos-latest
            install: packaging/macos/install.command
            command: '"$HOME/.local/bin/shroudcam"'
            uninstall: packaging/macos/uninstall.command
          - os: windows-latest
            install: packaging/windows/install.cmd
            command: '"$LOCALAPPDATA/Programs/Shroudcam/venv/Scripts/shroudcam.exe"'
            uninstall: packaging/windows/uninstall.cmd
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: ${{ matrix.install }}
      - run: ${{ matrix.command }} demo
      - run: ${{ matrix.command }} autostart on
      - run: ${{ matrix.uninstall }}
      - run: test ! -e ${{ matrix.command }}
