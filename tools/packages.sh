# shellcheck shell=bash
# For tools/dev: installs a stage of tools/packages.txt. Debian 12's packages serve where they are
# there or may be installed. Anywhere else conda-forge's do, in a folder of the user's cache.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/proflint

# The packages of stage $1, in column $2.
packages_of() {
  awk -v stage="$1" -v column="$2" -v arch="$(uname -m | sed s/x86_//)" \
    '$1 == stage && $column != "-" { sub("ARCH", arch); print $column }' tools/packages.txt
}

missing_debian_packages() {
  local package
  for package in $(packages_of "$1" 2); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      echo "$package"
  done
}

may_use_apt() {
  command -v apt-get >/dev/null || return
  ((EUID == 0)) && return
  command -v sudo >/dev/null && { [[ " $(id -nG) " == *" sudo "* ]] || sudo -n true 2>/dev/null; }
}

install_from_debian() {
  local missing sudo=()
  mapfile -t missing < <(missing_debian_packages "$1")
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "${missing[@]}"
} >&2

# Makes the folder $1 with the packages that follow. A conda of the user's own comes first, as it
# knows their mirror.
create_conda_folder() {
  local conda
  if conda=$(command -v micromamba mamba conda) || [[ -n ${conda:=${MAMBA_EXE:-${CONDA_EXE:-}}} ]]; then
    CONDA_PKGS_DIRS=$cache/conda/packages \
      "${conda%%$'\n'*}" create --yes --override-channels --channel conda-forge --prefix "$@"
    return
  fi
  if ! python3 -m pip --version &>/dev/null && may_use_apt; then install_from_debian pip; fi
  if ! python3 -m pip install -q --upgrade --target "$cache/conda/rattler" 'py-rattler>=0.22,<0.29'; then
    echo "error: installing from conda-forge needs micromamba, mamba or conda, or Python 3.9 with pip"
    echo "  help: micromamba is one file and needs no root. Put it on the PATH, or activate a"
    echo "        virtual environment, and run this again."
    return 2
  fi
  PYTHONPATH=$cache/conda/rattler python3 tools/conda_create.py "$cache/conda/packages" "$@"
} >&2

use_conda_forge() {
  local prefix=$cache/conda/$1 wanted packages
  wanted=$(packages_of "$1" 3)
  mapfile -t packages <<<"$wanted"
  if [[ -z $wanted ]]; then
    echo "error: this needs Debian 12, and its packages $(packages_of "$1" 2 | xargs)" >&2
    exit 2
  fi
  mkdir -p "$cache/conda"
  (
    flock 9
    [[ -e $prefix/complete && $(<"$prefix/complete") == "$wanted" ]] && exit
    echo "Installing from conda-forge into $prefix: ${packages[*]}" >&2
    rm -rf "$prefix"
    create_conda_folder "$prefix" "${packages[@]}" && echo "$wanted" >"$prefix/complete"
  ) 9>"$prefix.lock" || exit
  [[ :$PATH: == *:$prefix/bin:* ]] || PATH=$prefix/bin:$PATH
  if [[ $1 == build ]]; then
    # What a module or an active environment has set belongs to other compilers and libraries.
    unset CFLAGS CPPFLAGS CXXFLAGS LDFLAGS CPATH LIBRARY_PATH PKG_CONFIG_PATH CMAKE_ARGS
    export CC=cc CXX=c++ CMAKE_PREFIX_PATH=$prefix
  fi
}

debian_serves() {
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release &&
    { [[ -z $(missing_debian_packages "$1") ]] || may_use_apt; }
}

use_packages() {
  local origin=${PROFLINT_PACKAGES:-}
  if [[ -z $origin ]]; then
    if debian_serves "$1"; then origin=apt; else origin='conda-forge'; fi
  fi
  case $origin in
    apt) install_from_debian "$1" ;;
    conda-forge) use_conda_forge "$1" ;;
    installed) ;;
    *) echo "error: PROFLINT_PACKAGES is apt, conda-forge or installed, not $origin" >&2 && exit 2 ;;
  esac
}
