#!/usr/bin/env bash
# Puts proflint on the PATH of the GitHub action's later steps, from a wheel. If there is none, the
# output `sources` is a digest of what must be built.
set -euo pipefail
shopt -s globstar
work=$(mktemp -d "$RUNNER_TEMP/proflint.XXXXXX")

# Only the command is unpacked: a virtual environment on the PATH would hide the job's Python.
install_from() {
  local wheel
  wheel=$(compgen -G "$1" | grep -- "_$(uname -m)\.whl$" | sort --version-sort | tail -n 1) || return
  echo "Installing $wheel"
  if ! python3 -m zipfile --extract "$wheel" "$work" || ! chmod +x "$work/proflint/_native/bin/proflint"; then
    echo "::error title=proflint::$wheel is not a wheel of proflint."
    exit 2
  fi
  echo "$work/proflint/_native/bin" >>"$GITHUB_PATH"
}

if [[ -n $INPUT_WHEEL ]]; then
  install_from "$INPUT_WHEEL" && exit
  echo "::error title=proflint::'wheel' matches no wheel for $(uname -m)."
  exit 2
fi
command -v proflint && exit
cd "$GITHUB_ACTION_PATH"
install_from 'dist/proflint-*manylinux*' && exit
if [[ -n $ACTION_REF ]] && gh release download --repo "$ACTION_REPOSITORY" --dir "$work" \
  --pattern "proflint-*_$(uname -m).whl" -- "$ACTION_REF"; then
  install_from "$work/*" && exit
fi

echo "::notice title=proflint::There is no wheel, so proflint is built from source. That takes many minutes the first time."
sources=$(find CMakeLists.txt cmake engine checkers plugins proto tools -type f -print0 |
  sort -z | xargs -0 cat | sha256sum | cut -c1-16)
echo "sources=$sources" >>"$GITHUB_OUTPUT"
