# What the jobs share. Each sources this from the root of the checkout.
set -euo pipefail
unset PYTHONDONTWRITEBYTECODE PYTHONPATH
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
if [ -d ../shared/data ]; then
    export SKFER_TEST_DATA="$(cd ../shared/data && pwd)"
fi

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

tools="$PWD/.venv-ci/bin"
[ -x "$tools/uv" ] || { python3 -m venv .venv-ci && "$tools/pip" install -q uv; }
uv() { "$tools/uv" "$@"; }

# Makes an empty environment from the given Python, and activates it.
new_environment() {
    uv venv -q --python "${1:-$tools/python}" "$work/venv"
    export VIRTUAL_ENV="$work/venv" PATH="$work/venv/bin:$PATH"
}

# The whole suite. Its kernels are kept apart, since another Numba's would replace the checkout's.
all_tests() {
    NUMBA_CACHE_DIR="$work/numba" pytest -q -n 2 -p no:cacheprovider "$@"
}
