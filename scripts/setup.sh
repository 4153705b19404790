# Sourced by the other scripts: installs what is missing, and uses no network where nothing is.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
caller=$PWD
cd "$root"
export PATH="$root/.venv/bin:$PATH"
export PYTHONPATH="$root/codegen${PYTHONPATH:+:$PYTHONPATH}"
export PIP_DISABLE_PIP_VERSION_CHECK=1
# Otherwise ccache runs the preprocessor on each new file, before the compiler does.
export CCACHE_DEPEND=1

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 2
}

# Whether a command, an absolute path, or a header (such as CLI/CLI.hpp) is there.
have() {
  local prefix prefixes
  case $1 in
    /*) [[ -e $1 ]] ;;
    *.h | *.hpp)
      IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
      for prefix in "${prefixes[@]}"; do
        [[ -e $prefix/include/$1 || -e $prefix/include/$(uname -m)-linux-gnu/$1 ]] && return 0
      done
      return 1
      ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

apt_install() {
  local run=(env DEBIAN_FRONTEND=noninteractive)
  have apt-get || fail "please install your system's counterparts of Debian's: $*"
  [[ $EUID -eq 0 ]] || run=(sudo "${run[@]}")
  say "Installing $*"
  ${lists_are_current:-false} || "${run[@]}" apt-get update -qq >&2 ||
    say "Could not update the package lists; trying the old ones"
  lists_are_current=true
  "${run[@]}" apt-get install -qq -y --no-install-recommends "$@" >/dev/null ||
    fail "could not install: $*"
}

# need_packages PACKAGE=SIGN...: installs each Debian package whose sign (see `have`) is missing.
need_packages() {
  local entry missing=()
  for entry in "$@"; do
    have "${entry#*=}" || missing+=("${entry%%=*}")
  done
  [[ ${#missing[@]} -eq 0 ]] || apt_install "${missing[@]}"
}

# Prints the build tools, pyproject.toml's dependencies and those of the named extras; or, with
# --wheel, what building and installing limen's wheel needs.
requirements() {
  python3 - "$@" <<'PYTHON'
import pathlib, sys
try:
    import tomllib
except ImportError:  # Python 3.10
    from pip._vendor import tomli as tomllib
file = tomllib.loads(pathlib.Path("pyproject.toml").read_text("utf-8"))
project = file["project"]
if sys.argv[1:] == ["--wheel"]:
    sys.exit(print(*file["build-system"]["requires"], *project["dependencies"], sep="\n"))
def extra(name):
    for entry in project["optional-dependencies"][name]:
        yield from extra(entry[6:-1]) if entry.startswith("limen[") else [entry]
extras = [entry for name in sys.argv[1:] for entry in extra(name)]
# Configuring reads the specs of the tests, which import NumPy.
print("cmake>=4.4", "ninja", "numpy", *project["dependencies"], *extras, sep="\n")
PYTHON
}

# need_python [EXTRA...]: limen and its requirements go into .venv/, unless there is none and the
# system's Python already has those.
need_python() {
  local wanted
  if [[ ! -d .venv || -x .venv/bin/limen ]] && wanted=$(requirements "$@" 2>/dev/null) &&
    python3 -m pip install --dry-run --no-index -r /dev/stdin <<<"$wanted" &>/dev/null; then
    return
  fi
  if [[ ! -x .venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    python3 -m venv .venv
    hash -r
  fi
  say "Installing Python packages into .venv/"
  wanted=$(requirements "$@")
  python3 -m pip install --quiet --no-compile --editable . -r /dev/stdin <<<"$wanted" >&2
  # pip would compile on one core, and the packages' own tests too. Like pip, pass over what fails.
  (cd .venv && python3 -m compileall -qq -j 0 -x /tests/ lib) || true
}

# need_toolchain [EXTRA...]: all that configuring needs. A GPU toolkit is used if it is there.
need_toolchain() {
  need_packages "g++=${CXX:-c++}" python3=python3 \
    libcli11-dev=CLI/CLI.hpp nlohmann-json3-dev=nlohmann/json.hpp libstb-dev=stb/stb_image_write.h \
    libgtest-dev=gtest/gtest.h libgmock-dev=gmock/gmock.h
  need_python "$@"
}

# The tests of installation make environments of their own, from these wheels.
need_wheels() {
  local wanted folder=$root/build/wheels
  wanted=$(requirements --wheel)
  local download=(python3 -m pip download --quiet --dest "$folder" --find-links "$folder" -r /dev/stdin)
  mkdir -p "$folder"
  "${download[@]}" --no-index <<<"$wanted" &>/dev/null || "${download[@]}" <<<"$wanted" >&2
  export PIP_NO_INDEX=1 PIP_FIND_LINKS
  PIP_FIND_LINKS=$(python3 -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$folder")
}

need_blas() { need_packages libopenblas-dev=cblas.h liblapacke-dev=lapacke.h; }

need_mpi() { need_packages libopenmpi-dev=mpicxx openmpi-bin=mpiexec; }

need_hdf5() { need_packages libhdf5-dev=hdf5/serial/hdf5.h; }

# configure PRESET [OPTION...]
configure() {
  local preset=$1 generator=()
  shift
  # A build/ that was configured by hand keeps its generator.
  if [[ $preset == default && -e build/Makefile ]]; then generator=(-G "Unix Makefiles"); fi
  cmake --preset "$preset" "${generator[@]}" --log-level=WARNING "$@" >&2
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" \
    --target "${@:-all}" >&2
}

# Not `nproc` alone, which obeys OMP_NUM_THREADS.
cores() { env -u OMP_NUM_THREADS nproc; }
