name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux app runs only where the C library is as new as the one it was built with.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build the app
        run: python scripts/bundle.py
      - name: Install a virtual screen
        if: runner.os == 'Linux'
        run: sudo apt-get install -y xvfb xdotool tesseract-ocr imagemagick shared-mime-info desktop-file-utils
      - name: Test the app
        run: python scripts/test.py tests/bundle
        env:
          ANNOTOOL_TEST_BUNDLE: dist/annotool
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/annotool-*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" annotool-* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
