# Builds each target on a machine of each architecture, and runs flows in it. Nothing is pushed.
name: Image
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.target }}, ${{ matrix.arch }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [slim, full]
        arch: [amd64, arm64]
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    env:
      TARGET: ${{ matrix.target }}
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: docker build --platform "linux/$ARCH" --target "$TARGET" --tag deskhand .
      - name: Run the small apps
        run: docker run --rm --volume "$PWD/examples:/host/project" deskhand test calculator.yaml editor.yaml file-manager.yaml
      - name: Run Firefox and LibreOffice
        if: matrix.target == 'full'
        run: docker run --rm --volume "$PWD/examples:/host/project" deskhand test firefox-form.yaml spreadsheet.yaml
      - name: Show the layers' sizes
        run: docker history deskhand
      - name: Keep the reports
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.target }}-${{ matrix.arch }}
          path: examples/deskhand-runs
