# shellcheck shell=bash
# Run as root inside the guest of scripts/check-systemd, once for each boot.
set -Eeuo pipefail
stage=$(sed -n 's/.* check=\([a-z_]*\).*/\1/p' /proc/cmdline)
[[ $stage ]] || { echo "This is only for the guest of scripts/check-systemd." >&2; exit 1; }
trap 'echo "Failed at line $LINENO: $BASH_COMMAND"; journalctl -b -n 60 --no-pager' ERR

passed() { printf 'ok  %s\n' "$*"; }

# As the user, with no login session.
as_pi() {
    setpriv --reuid=pi --regid=pi --init-groups env -i -C /home/pi HOME=/home/pi LANG=C.UTF-8 \
        PATH=/home/pi/.local/bin:/usr/bin XDG_RUNTIME_DIR=/run/user/1000 "$@"
}

# In a session with no seat, as over SSH.
logged_in() { su --login pi --command "$*"; }

# shows PATTERN COMMAND...: prints what the command says, which must match.
shows() {
    local said
    said=$("${@:2}" 2>&1) || true
    printf '%s\n' "$said" | sed 's/^/    /'
    grep -qE "$1" <<<"$said"
}

eventually() {
    local deadline=$((SECONDS + 240))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || return
        sleep 2
    done
}

unit() { as_pi systemctl --user show lyra --value --property="$1"; }
is() { [[ $(unit "$1") == "$2" ]]; }
has_replaced() { ! is MainPID "$1" && is ActiveState active; }
nobody_is_logged_in() { [[ -z $(loginctl list-sessions --no-legend) ]]; }
audio_process() { pgrep --parent "$(unit MainPID)" --full lyra_voice.audio; }
is_scheduled() { [[ $(ps -L -o cls= -p "$(audio_process)" | sort -u | xargs) == "$1" ]]; }
has_sounded() { (($(tr -d '\0\1\2\3\374-\377' <"$1" | wc -c) > 4000)); }

answers() {
    local raw=(--format=s16 --rate=16000 --channels=1)
    as_pi pw-record "${raw[@]}" --target=speaker -P '{stream.capture.sink=true}' - \
        >"/mnt/reply-$1" &
    as_pi pw-play "${raw[@]}" --target=room - </mnt/request
    eventually has_sounded "/mnt/reply-$1"
    sleep 4
    kill "$(pgrep --exact pw-record)"
    wait $! || true
    passed "it answers a spoken request: $1"
}

sound_server=(pipewire{,-pulse}.{socket,service} wireplumber.service)

start_sound_server() {
    mkdir -p /etc/pipewire/pipewire.conf.d
    cat >/etc/pipewire/pipewire.conf.d/room.conf <<'CONF'
context.objects = [ { factory = adapter args = {
    factory.name = support.null-audio-sink node.name = speaker media.class = Audio/Sink
    audio.position = [ FL FR ] priority.session = 2000
} } ]
context.modules = [ { name = libpipewire-module-loopback args = {
    audio.position = [ MONO ]
    capture.props = { node.name = room media.class = Audio/Sink }
    playback.props = { node.name = microphone media.class = Audio/Source priority.session = 3000 }
} } ]
CONF
    systemctl --quiet --global unmask "${sound_server[@]}"
    as_pi systemctl --user daemon-reload
    as_pi systemctl --user start pipewire wireplumber
}

installing() {
    local install=(lyra service install --set hearing.model=tiny --set hearing.profile=pi4)
    systemctl --quiet --global mask "${sound_server[@]}"
    logged_in "${install[@]}" >/root/advice
    shows 'not listening yet.*(microphone|speaker)' cat /root/advice
    grep -q 'starts at boot' /root/advice
    shows '^problem' as_pi lyra service status
    as_pi systemctl --user --quiet is-active default.target
    passed "with no devices, install says so and returns, and other services are not held up"

    start_sound_server
    eventually is ActiveState active
    is NRestarts 0
    nobody_is_logged_in
    is_scheduled TS
    passed "it listens once they appear; rtkit refuses while nobody is logged in"

    systemd-run --quiet --unit=console -p TTYPath=/dev/tty1 -p StandardInput=tty-force \
        -p Conflicts=getty@tty1.service -p After=getty@tty1.service \
        agetty --autologin pi - linux
    eventually grep -q ACTIVE=1 -r /run/systemd/sessions
    kill -KILL "$(audio_process)"
    eventually is_scheduled RR
    shows 'rtkit has given' as_pi "${install[@]}"
    shows 'given by rtkit' as_pi lyra service status
    shows 'ok +priority' as_pi lyra doctor "${install[@]:3}"
    passed "with a login at the console, rtkit gives every audio thread real-time priority"

    logged_in "$(grep '^    .*sudo' /root/advice | grep -v reboot)" >/dev/null
}

unattended() {
    local daemon
    eventually is ActiveState active
    nobody_is_logged_in
    is_scheduled FF
    grep -q '^Seccomp:.2' "/proc/$(audio_process)/status"
    shows 'starts +at boot' as_pi lyra service status
    passed "after the printed fix, it starts at boot in real time, with nobody logged in"
    answers after-boot

    daemon=$(unit MainPID)
    kill -KILL "$daemon"
    eventually has_replaced "$daemon"
    passed "it comes back after a kill"

    daemon=$(unit MainPID)
    kill -STOP "$daemon"
    eventually has_replaced "$daemon"
    shows 'Watchdog timeout' as_pi lyra service logs
    [[ -z $(find /home/pi -maxdepth 1 -name 'core*') ]]
    is_scheduled FF
    passed "it comes back after a hang"
    answers after-both

    daemon=$(unit MainPID)
    as_pi mkdir -p .config/lyra
    printf '[attention]\nmode = "open"\n' | as_pi tee .config/lyra/config.toml >/dev/null
    as_pi systemctl --user reload lyra
    eventually shows '"mode": "open"' as_pi lyra status --json
    echo 'mood = "open"' >>/home/pi/.config/lyra/config.toml
    as_pi systemctl --user reload lyra
    eventually shows 'old settings stay' as_pi lyra service logs
    is MainPID "$daemon"
    rm /home/pi/.config/lyra/config.toml
    passed "reload applies good settings and refuses bad ones, in the same process"

    journalctl --output=cat >/root/journal
    grep -q 'Listening' /root/journal
    [[ $(grep -ciE 'times (seven|7)|is 42\b|forty.two' /root/journal || true) == 0 ]]
    passed "the journal holds nothing that was heard or said"

    shows 'Removed' logged_in lyra service uninstall
    shows 'not installed' as_pi lyra service status
    is LoadState not-found
    [[ -z $(pgrep --full 'lyra_voice|lyra run' || true) ]]
    passed "uninstall leaves no unit and no process"
}

"$stage"
touch "/mnt/passed-$stage"
