# shellcheck shell=bash
# Run as root inside the guest of scripts/check-systemd, once for each boot.
set -Eeuo pipefail
stage=$(sed -n 's/.* check=\([a-z_]*\).*/\1/p' /proc/cmdline)
[[ $stage ]] || { echo "This is only for the guest of scripts/check-systemd." >&2; exit 1; }
trap 'echo "Failed at line $LINENO: $BASH_COMMAND"; journalctl -b -n 60 --no-pager' ERR

user=new

# Before 9.0, QEMU misreads some of the AVX2 gathers with which numpy sorts.
NO_GATHERS=NPY_DISABLE_CPU_FEATURES=X86_V3

passed() { printf 'ok  %s\n' "$*"; }

# As the user, with no login session.
as_user() {
    setpriv --reuid="$user" --regid="$user" --init-groups env -i -C "/home/$user" \
        HOME="/home/$user" LANG=C.UTF-8 "$NO_GATHERS" PATH="/home/$user/.local/bin:/usr/bin" \
        XDG_RUNTIME_DIR="/run/user/$(id -u "$user")" "$@"
}

# In a session with no seat, as over SSH.
logged_in() { su --login "$user" --command "$*"; }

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

unit() { as_user systemctl --user show lyra --value --property="$1"; }
is() { [[ $(unit "$1") == "$2" ]]; }
has_replaced() { ! is MainPID "$1" && is ActiveState active; }
nobody_is_logged_in() { [[ -z $(loginctl list-sessions --no-legend) ]]; }
audio_process() { pgrep --parent "$(unit MainPID)" --full lyra_voice.audio; }
is_scheduled() { [[ $(ps -L -o cls= -p "$(audio_process)" | sort -u | xargs) == "$1" ]]; }
has_sounded() { (($(tr -d '\0-\17\360-\377' <"$1" | wc -c) > 4000)); }

# answers REQUEST WHEN: the host listens to the recording of the reply.
answers() {
    local raw=(--format=s16 --rate=16000 --channels=1)
    as_user pw-record "${raw[@]}" --target=speaker -P '{stream.capture.sink=true}' - \
        >"/mnt/reply-$2" || true & # or its kill would put the failure's report into the recording
    as_user pw-play "${raw[@]}" --target=room - <"/mnt/$1"
    eventually has_sounded "/mnt/reply-$2"
    sleep 4
    kill "$(pgrep --exact pw-record)"
    wait $! || true
    passed "it answers a spoken request $2"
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
    # A real room is never digitally silent, and Lyra would report a microphone that is.
    cat >/etc/systemd/user/hiss.service <<'UNIT'
[Unit]
After=wireplumber.service
StartLimitIntervalSec=0
[Service]
ExecStart=pw-play --format=s16 --rate=16000 --channels=1 --volume=0.0005 --target=room -
StandardInput=file:/dev/urandom
Restart=always
RestartSec=2
[Install]
WantedBy=default.target
UNIT
    systemctl --quiet --global enable hiss
    systemctl --quiet --global unmask "${sound_server[@]}"
    as_user systemctl --user daemon-reload
    as_user systemctl --user start pipewire wireplumber hiss
}

installing() {
    local install=(lyra service install --set hearing.profile=pi4)
    echo "$NO_GATHERS" >>/etc/environment
    systemctl --quiet --global mask "${sound_server[@]}"
    logged_in "${install[@]}" >/root/advice
    shows 'not listening yet.*(microphone|speaker)' cat /root/advice
    grep -q 'starts at boot' /root/advice
    shows '^problem' as_user lyra service status
    as_user systemctl --user --quiet is-active default.target
    passed "with no devices, install says so and returns, and other services are not held up"

    start_sound_server
    eventually is ActiveState active
    is NRestarts 0
    nobody_is_logged_in
    is_scheduled TS
    passed "it listens once they appear; rtkit refuses while nobody is logged in"

    systemd-run --quiet --unit=console -p TTYPath=/dev/tty1 -p StandardInput=tty-force \
        -p Conflicts=getty@tty1.service -p After=getty@tty1.service \
        agetty --autologin "$user" - linux
    eventually grep -q ACTIVE=1 -r /run/systemd/sessions
    kill -KILL "$(audio_process)"
    eventually is_scheduled RR
    shows 'rtkit has given' as_user "${install[@]}"
    shows 'given by rtkit' as_user lyra service status
    shows 'ok +priority' as_user lyra doctor "${install[@]:3}"
    passed "with a login at the console, rtkit gives every audio thread real-time priority"

    logged_in "$(grep '^    .*sudo' /root/advice | grep -v reboot)" >/dev/null
}

unattended() {
    local daemon
    eventually is ActiveState active
    nobody_is_logged_in
    is_scheduled FF
    grep -q '^Seccomp:.2' "/proc/$(audio_process)/status"
    shows 'starts +at boot' as_user lyra service status
    passed "after the printed fix, it starts at boot in real time, with nobody logged in"
    answers sum after-boot

    daemon=$(unit MainPID)
    kill -KILL "$daemon"
    eventually has_replaced "$daemon"
    passed "it comes back after a kill"

    daemon=$(unit MainPID)
    kill -STOP "$daemon"
    eventually has_replaced "$daemon"
    shows 'Watchdog timeout' as_user lyra service logs
    [[ -z $(find "/home/$user" -maxdepth 1 -name 'core*') ]]
    is_scheduled FF
    passed "it comes back after a hang"

    daemon=$(unit MainPID)
    as_user mkdir -p .config/lyra
    printf '[attention]\nmode = "open"\n' | as_user tee .config/lyra/config.toml >/dev/null
    as_user systemctl --user reload lyra
    eventually shows '"mode": "open"' as_user lyra status --json
    echo 'mood = "open"' >>"/home/$user/.config/lyra/config.toml"
    as_user systemctl --user reload lyra
    eventually shows 'old settings stay' as_user lyra service logs
    is MainPID "$daemon"
    rm "/home/$user/.config/lyra/config.toml"
    passed "reload applies good settings and refuses bad ones, in the same process"

    journalctl --output=cat >/root/journal
    grep -q 'Listening' /root/journal
    [[ $(grep -ciE 'times (seven|7)|is 42\b|forty.two' /root/journal || true) == 0 ]]
    [[ $(grep -c 'Got notification message' /root/journal || true) == 0 ]]
    passed "the journal holds nothing that was heard or said"

    sync # all but what comes next
    answers addition before-power-cut
    touch "/mnt/passed-$stage"
    echo o >/proc/sysrq-trigger # off at once, with whatever is not on the disk lost
    sleep infinity
}

after_power_cut() {
    eventually is ActiveState active
    dmesg | grep 'EXT4-fs.*recovery complete'
    is NRestarts 0
    passed "it starts by itself after a power cut"
    answers list after-power-cut

    shows 'Removed' logged_in lyra service uninstall
    shows 'not installed' as_user lyra service status
    is LoadState not-found
    [[ -z $(pgrep --full 'lyra_voice|lyra run' || true) ]]
    passed "uninstall leaves no unit and no process"

    user=old upgrading
}

upgrading() {
    local install=(lyra service install --set hearing.profile=pi4) daemon
    printf '%s\n' 'add pineapples to the shopping list' 'remember that the key is under the mat' \
        'set an alarm for seven every weekday' | as_user lyra chat
    loginctl enable-linger "$user"
    eventually as_user systemctl --user is-active default.target
    shows 'is (listening|running)' logged_in "${install[@]}" --set hearing.model=tiny
    daemon=$(unit MainPID)
    passed "the last release runs, with a list, a fact and an alarm"

    logged_in uv tool install --quiet --reinstall-package lyra-voice --no-index \
        --find-links /opt/wheels /opt/dist/new/*.whl
    shows 'is (listening|running)' logged_in "${install[@]}"
    has_replaced "$daemon"
    as_user lyra export >/root/export
    grep -q 'under the mat' /root/export
    grep -q '"kind": "alarm"' /root/export
    passed "after the upgrade, the fact and the alarm are still there"
    answers list after-upgrade
}

"$stage"
touch "/mnt/passed-$stage"
