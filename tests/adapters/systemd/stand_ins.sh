#!/bin/sh
# Stands in for systemctl, loginctl and journalctl, after their manuals. It keeps its state as
# files in $STAND_INS, where `calls` lists what it was asked.
cd "$STAND_INS" || exit 99
program=${0##*/} units=$XDG_CONFIG_HOME/systemd/user
echo "$program $*" >>calls
fail() { echo "$1" >&2; exit "${2:-1}"; }
loaded() { [ -e loaded ] || fail "Unit lyra.service not found." 5; }

case "$program $*" in
journalctl*) echo "Dec 25 09:00:00 pi lyra[7]: Listening."; exit ;;
"systemctl show user@"*".service --property=MainPID --value") echo 4242; exit ;;
"loginctl show-user "*" --property=Linger --value")
    if [ -e lingering ]; then echo yes; else echo no; fi; exit ;;
"loginctl --no-ask-password enable-linger "*)
    [ -e polkit-refuses ] && fail "Could not enable linger: Access denied"
    : >lingering; exit ;;
"systemctl --user "*) shift ;;
*) fail "Unknown command." ;;
esac

[ -e no-manager ] && fail "Failed to connect to bus: No medium found"
case "$*" in
"show --property=Version") echo Version=252 ;;
daemon-reload) cp "$units/lyra.service" loaded 2>/dev/null || rm -f loaded ;;
"enable lyra.service")
    [ -e "$units/lyra.service" ] || fail "Unit file lyra.service does not exist."
    mkdir -p "$units/default.target.wants"
    ln -sf "$units/lyra.service" "$units/default.target.wants/" ;;
"--no-block start lyra.service" | "--no-block restart lyra.service")
    loaded
    [ -e exit-status ] || [ -e trouble ] && exit
    [ "$2" = start ] && [ -e running ] && exit
    cp loaded running; echo >>starts ;;
"stop lyra.service") loaded; rm -f running ;;
"reset-failed lyra.service") [ -e exit-status ] || loaded; rm -f exit-status ;;
"show lyra.service --property="*)
    if [ -e running ]; then
        printf 'MainPID=7\nActiveState=active\nSubState=running\n'
        echo "ActiveEnterTimestamp=Fri 2026-12-25 09:00:00 GMT"
    elif [ -e trouble ]; then
        printf 'Job=9\nMainPID=7\nActiveState=activating\nSubState=start\n'
        echo "StatusText=$(cat trouble)"
    elif [ ! -e exit-status ]; then printf 'ActiveState=inactive\nSubState=dead\n'
    elif [ "$(cat exit-status)" = 1 ]; then printf 'ActiveState=activating\nSubState=auto-restart\n'
    else printf 'ActiveState=failed\nSubState=failed\nExecMainStatus=%s\n' "$(cat exit-status)"
    fi
    if [ -L "$units/default.target.wants/lyra.service" ]
    then echo UnitFileState=enabled; else echo UnitFileState=disabled; fi
    echo NRestarts=0 ;;
*) fail "Unknown command verb $1." ;;
esac
