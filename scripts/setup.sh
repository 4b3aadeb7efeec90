# shellcheck shell=bash
# Set-up shared by scripts/run, scripts/test and .ci/run. Source it.
# It leaves standard input and output alone: with `--audio stdio` they carry sound.

ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
VENV=$ROOT/.venv

say() { printf '%s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# shellcheck source=scripts/packages.sh
source "$ROOT/scripts/packages.sh"

is_recent_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null &>/dev/null
}

find_python() {
    local candidate
    if [[ -n ${PYTHON:-} ]]; then
        is_recent_python "$PYTHON" ||
            die "PYTHON=$PYTHON is not Python 3.11 or newer; change it or unset it."
        echo "$PYTHON"
        return
    fi
    for candidate in python3 python3.{11..15} python; do
        if is_recent_python "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    die "Lyra needs Python 3.11 or newer; install it, or name one with PYTHON=/path/to/python."
}

make_venv() {
    local python version
    python=$(find_python) || exit
    # Debian and Ubuntu ship this part of Python separately.
    if ! "$python" -c 'import ensurepip' 2>/dev/null && have apt-get; then
        version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
        apt_install "python$version-venv" || exit
    fi
    say "Making a Python environment in $VENV"
    "$python" -m venv --clear "$VENV" ||
        die "Could not make $VENV; check that the folder is writable and the disk has room."
}

# ensure_environment EXTRA: leaves Lyra installed in .venv, with that extra ("" for none).
ensure_environment() {
    local extra=$1
    local stamp=$VENV/.installed wanted
    # The path counts too: an editable install breaks when the checkout moves.
    wanted="$ROOT $(cksum <"$ROOT/pyproject.toml")"

    is_recent_python "$VENV/bin/python" || make_venv
    if [[ -x $VENV/bin/lyra && $(cat "$stamp$extra" 2>/dev/null) == "$wanted" ]]; then
        return
    fi
    "$VENV/bin/python" -m pip --version &>/dev/null ||
        "$VENV/bin/python" -m ensurepip &>/dev/null || make_venv
    say "Installing Lyra and its Python packages; the first time, this takes a few minutes"
    (cd "$ROOT" && "$VENV/bin/python" -m pip install --quiet --editable ".${extra:+[$extra]}") ||
        die "Could not install the Python packages; see above, check the network, and try again."
    echo "$wanted" >"$stamp"
    echo "$wanted" >"$stamp$extra"
} </dev/null >&2
