# shellcheck shell=bash
# Pinned tools for .ci/run, installed outside the checkout on first use.

tools_dir=${TROUPE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/troupe-ci}

# need_tool NAME puts the pinned version of the tool first on PATH. It takes
# conda-forge's build where there is micromamba, and otherwise compiles one, or has pip install it.
need_tool() {
  local name=$1 version package
  case $name in
    buf) version=1.66.0 package=github.com/bufbuild/buf/cmd/buf ;;
    golangci-lint) version=2.12.2 package=github.com/golangci/golangci-lint/v2/cmd/golangci-lint ;;
    ruff) version=0.16.9 package= ;;
    *) echo "No pinned version of $name" >&2; return 1 ;;
  esac
  local prefix=$tools_dir/$name-$version
  if [[ ! -e $prefix/installed ]]; then
    echo "Installing $name $version in $prefix"
    rm -rf "$prefix"
    mkdir -p "$tools_dir"
    if ! command -v micromamba >/dev/null ||
      ! micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$name=$version"; then
      if [[ -n $package ]]; then
        GOBIN=$prefix/bin go install "$package@v$version"
      else
        python3 -m pip install --quiet --target "$prefix" "$name==$version"
      fi
    fi
    touch "$prefix/installed"
  fi
  PATH=$prefix/bin:$PATH
}

# debian_install PACKAGE... installs them for the whole system.
debian_install() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}
