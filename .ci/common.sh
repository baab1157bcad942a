# Sourced by each step. What the steps download is kept in the folder that BOARD_TEST_TOOLS names.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=${BOARD_TEST_TOOLS:-$HOME/.cache/board-tools}
export PATH=$PATH:$tools/uv/bin
unset PYTHONDONTWRITEBYTECODE

# from_conda FOLDER PACKAGE... installs into $tools/FOLDER, unless the same packages are there.
from_conda() {
    local prefix=$tools/$1 packages=${*:2}
    if [ "$(cat "$prefix/asked-for" 2>/dev/null)" != "$packages" ]; then
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}"
        echo "$packages" >"$prefix/asked-for"
    fi
}
