# shellcheck shell=bash
# Shared by the scripts/check-* scripts. Source it.

# shellcheck source=scripts/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"

# Downloads that are worth keeping between runs. Delete the folder to start afresh.
KEPT=${LYRA_CHECKS:-${XDG_CACHE_HOME:-$HOME/.cache}/lyra-checks}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
set -E
trap 'echo "Failed at line $LINENO of ${BASH_SOURCE[0]}." >&2' ERR
mkdir -p "$KEPT"
export ORT_DISABLE_TELEMETRY=1
unset PYTHONPATH

passed() { printf 'ok  %s\n' "$*"; }

# Runs a command out of reach of your own Lyra's settings and state.
afresh() { XDG_CONFIG_HOME=$WORK/config XDG_STATE_HOME=$WORK/state "$@"; }

# needs PROGRAM:PACKAGE...
needs() {
    local need
    for need; do
        have "${need%:*}" || die "${need%:*} is missing; on Debian, install ${need#*:}."
    done
}

debian_mirror() {
    # shellcheck disable=SC2016  # apt's own placeholder
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep . ||
        die "apt knows no Debian mirror; run apt-get update, or name one with DEBIAN_MIRROR=URL."
}

# debian_root FOLDER SUITE OPTION...: a Debian system, made once. mmdebstrap starts no service.
debian_root() {
    local folder=$1 suite=$2 mirror
    shift 2
    [[ -d $folder && $(cat "$folder.options" 2>/dev/null) == "$suite $*" ]] && return
    [[ $UID == 0 ]] || die "Making a Debian system takes root; run this with sudo."
    mirror=${DEBIAN_MIRROR:-$(debian_mirror)}
    say "Making a Debian $suite system in $folder"
    rm -rf --one-file-system "$folder" "$folder.new"
    mmdebstrap --quiet --mode=unshare "$@" "$suite" "$folder.new" "$mirror"
    mv "$folder.new" "$folder"
    echo "$suite $*" >"$folder.options"
}

# Puts uv and pipx on the PATH, and points uv at pip's index.
get_installers() {
    local index
    if [[ ! -x $KEPT/tools/bin/uv ]]; then
        "$(find_python)" -m venv --clear "$KEPT/tools"
        "$KEPT/tools/bin/pip" install --quiet --upgrade pip pipx uv
    fi
    export PATH=$KEPT/tools/bin:$PATH UV_CACHE_DIR=$KEPT/uv UV_PYTHON_DOWNLOADS=never
    if index=${PIP_INDEX_URL:-$(pip config get global.index-url 2>/dev/null)}; then
        export UV_DEFAULT_INDEX=$index
    fi
}

# Commits the checkout as it stands to $WORK/source, where a build cannot disturb it.
copy_source() {
    local git=(git -C "$WORK/source" -c user.name=check -c user.email=check@localhost)
    mkdir "$WORK/source"
    git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
        tar -C "$ROOT" --null --files-from=- --ignore-failed-read -c | tar -C "$WORK/source" -xo
    "${git[@]}" init --quiet
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --no-gpg-sign --message=check
}

# Installs the checkout in $WORK/host, fetches the models, and sets MODELS to their folder.
install_on_host() {
    uv venv --quiet --python "$(find_python)" "$WORK/host"
    uv pip install --quiet --python "$WORK/host" "$WORK/source"
    afresh "$WORK/host/bin/lyra" models fetch --demo >/dev/null
    # shellcheck disable=SC2034  # for the scripts that source this
    MODELS=${XDG_CACHE_HOME:-$HOME/.cache}/lyra/models
}

# speak TEXT: the demo's person says it, as raw 16 kHz sound on standard output.
speak() {
    "$WORK/host/bin/python" -P - "$1" <<'PYTHON'
import sys

from lyra_voice.adapters.models import ensure_voice
from lyra_voice.core.sound import RATE, to_pcm
from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

english = load_locale("en")
voice = ensure_voice(english["language"]["second_voice"])
person = Synthesiser(voice, RATE, locale=english, steady=True)
speech = to_pcm(0.5 * person.synthesise(Order(sys.argv[1], 1.0)).samples)
sys.stdout.buffer.write(bytes(RATE) + speech + bytes(RATE))
PYTHON
}

# sounds_like FILE PATTERN: the host's Whisper finds those words in that raw 16 kHz sound.
sounds_like() {
    "$WORK/host/bin/python" -P - "$@" <<'PYTHON'
import re
import sys

import numpy as np
from faster_whisper import WhisperModel

from lyra_voice.adapters.models import ensure_recogniser

sound = np.fromfile(sys.argv[1], np.int16).astype(np.float32) / 32768
loud = np.flatnonzero(np.abs(sound) > 0.01)
if not len(loud):
    sys.exit("The speaker was silent.")
whisper = WhisperModel(str(ensure_recogniser("base")), compute_type="int8")
segments, _ = whisper.transcribe(sound[max(loud[0] - 4000, 0) : loud[-1] + 4000], language="en")
words = "".join(segment.text for segment in segments).strip()
print(f"    the speaker said: {words}")
sys.exit(not re.search(sys.argv[2], words, re.IGNORECASE))
PYTHON
}
