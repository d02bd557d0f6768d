# A tag such as v0.1.0 builds, tests and publishes the wheels and tarballs. Started by hand, it
# only builds and tests them.
name: release
on:
  push:
    tags: [v*]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: tools/dev test-wheel
      - name: Try the tarball with glibc 2.28, no compiler and no root
        run: |
          mkdir unpacked
          tar -xf dist/*.tar.gz -C unpacked --strip-components 1
          docker run --rm --user 65534 --volume "$PWD:/source:ro" rockylinux:8 \
            /source/unpacked/bin/proflint check /source/examples/slow_loader.pt.trace.json.gz --fail-on never
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  github:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag is the version that was built
        run: ls "proflint-${GITHUB_REF_NAME#v}"-*.whl
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum proflint-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag \
            --notes "CHANGELOG.md says what to do when you upgrade." proflint-* SHA256SUMS

  pypi:
    # Set this variable of the repository once PyPI has this workflow as a trusted publisher.
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Leave out the tarballs, which PyPI would take for source
        run: rm dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
