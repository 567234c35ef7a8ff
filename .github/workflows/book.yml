name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Python ${{ matrix.python }}, ${{ matrix.kernel }} BLAS kernel
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # Two kernels round differently, and no shown number may depend on that.
        include:
          - { python: "3.11", kernel: Nehalem }
          - { python: "3.13", kernel: Haswell }
    env:
      CHROMIUM: google-chrome
      OPENBLAS_CORETYPE: ${{ matrix.kernel }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install a font for the glossary's Chinese
        run: sudo apt-get update -qq && sudo apt-get install -qq fonts-wqy-microhei
      - run: bash .ci/run
      - run: cp _build/podpls.pdf _build/html/
      - if: matrix.python == '3.13'
        uses: actions/upload-pages-artifact@v4
        with:
          path: _build/html

  oldest:
    name: Oldest dependencies
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test-oldest

  # Needs Settings > Pages > Source set to "GitHub Actions", once.
  publish:
    if: github.event_name == 'push'
    needs: [test, oldest]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
