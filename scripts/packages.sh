# shellcheck shell=bash
# System packages: what is missing, and how to get it. Sourced by setup.sh.

# A need, then its package for apt, dnf, pacman and brew ("-" where there is none).
PACKAGES='
portaudio        libportaudio2       portaudio                portaudio        portaudio
alsa-pulse       libasound2-plugins  alsa-plugins-pulseaudio  pulseaudio-alsa  -
alsa-pipewire    pipewire-alsa       pipewire-alsa            pipewire-alsa    -
pipewire-pulse   pipewire-pulse      pipewire-pulseaudio      pipewire-pulse   -
wireplumber      wireplumber         wireplumber              wireplumber      -
pulseaudio       pulseaudio          pulseaudio               pulseaudio       -
pactl            pulseaudio-utils    pulseaudio-utils         libpulse         -
systemd-analyze  systemd             systemd                  systemd          -
mosquitto        mosquitto           mosquitto                mosquitto        mosquitto
openssl          openssl             openssl                  openssl          openssl
chromium         chromium            chromium                 chromium         -
strace           strace              strace                   strace           -
shellcheck       shellcheck          ShellCheck               shellcheck       shellcheck
'

any_exists() {
    local path
    for path; do [[ -e $path ]] && return; done
    return 1
}

is_present() {
    case $1 in
    portaudio)
        [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) == *libportaudio.so.2* ]] ||
            any_exists {/opt/homebrew,/usr/local}/lib/libportaudio.dylib
        ;;
    alsa-*) any_exists /usr/lib{,64,/*}/alsa-lib/"libasound_module_pcm_${1#alsa-}.so" ;;
    mosquitto) PATH=$PATH:/usr/sbin have mosquitto ;;
    chromium) have chromium || have chromium-browser ;;
    *) have "$1" ;;
    esac
}

# PortAudio speaks only ALSA, so it reaches a sound server through a plug-in. Prints that need.
sound_server_plugin() {
    local sockets=${XDG_RUNTIME_DIR:-/run/user/$UID}
    # Beside PulseAudio, PipeWire may be there for video alone.
    if [[ -S $sockets/pipewire-0 ]] && ! have pulseaudio; then
        echo alsa-pipewire
    elif [[ -S $sockets/pulse/native || -n ${PULSE_SERVER:-} ]]; then
        echo alsa-pulse
    fi
}

# packages_for MANAGER NEED...: prints that manager's names for the needs.
packages_for() {
    local manager=$1 need apt dnf pacman brew
    shift
    # shellcheck disable=SC2034  # read through ${!manager}
    while read -r need apt dnf pacman brew; do
        if [[ -n $need && " $* " == *" $need "* && ${!manager} != - ]]; then
            printf '%s ' "${!manager}"
        fi
    done <<<"$PACKAGES"
}

apt_install() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if [[ $(id -u) == 0 ]]; then
        say "Installing system packages: $*"
    elif have sudo; then
        say "Installing system packages, with sudo: $*"
        command=(sudo "${command[@]}")
    else
        say "System packages are missing; as root, run: apt-get install $*"
        return 1
    fi
    # One unreachable source fails the update, though the packages may well be on another.
    "${command[@]}" update || true
    # --no-remove: pulseaudio must never displace a desktop's PipeWire.
    "${command[@]}" install -y --no-install-recommends --no-remove "$@" >/dev/null && return
    say "Could not install them; as root, run: apt-get install $*"
    return 1
}

# unpack_pipewire_plugin FOLDER: Debian's package cannot be installed beside PulseAudio.
unpack_pipewire_plugin() {
    if is_present alsa-pipewire || [[ -d $1/usr ]] || ! have apt-get; then return; fi
    mkdir -p "$1"
    (cd "$1" && apt-get -qq download pipewire-alsa && dpkg --extract ./*.deb .)
} </dev/null >&2

# ensure_packages NEED...: installs what is missing with apt; elsewhere, says what to install.
ensure_packages() {
    local need missing=() names manager=unknown advice
    for need; do is_present "$need" || missing+=("$need"); done
    [[ ${#missing[@]} == 0 ]] && return

    if have apt-get; then
        read -ra names <<<"$(packages_for apt "${missing[@]}")"
        apt_install "${names[@]}"
        return
    elif have dnf; then
        manager=dnf advice='sudo dnf install'
    elif have pacman; then
        manager=pacman advice='sudo pacman -S'
    elif have brew; then
        manager=brew advice='brew install'
    fi
    if [[ $manager == unknown ]]; then
        say "Install your system's equivalent of: $(packages_for apt "${missing[@]}")"
    elif [[ -n $(packages_for "$manager" "${missing[@]}") ]]; then
        say "System packages are missing; run: $advice $(packages_for "$manager" "${missing[@]}")"
    fi
    return 1
} </dev/null >&2
