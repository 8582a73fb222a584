#!/usr/bin/env bash
# Starts a daemon on a free port, the arena, and a live view. OA_BIN names the folder that has them.
set -euo pipefail
bin=${OA_BIN:-$(dirname "${BASH_SOURCE[0]}")/../build/bin}

usage="usage: ./run demo [--seconds T]"
seconds=()
case $#:${1:-} in
0:) ;;
2:--seconds) seconds=(--seconds "$2") ;;
1:--seconds=*) seconds=(--seconds "${1#*=}") ;;
1:-h | 1:--help) echo "$usage" && exit ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
if ((${#seconds[@]} > 0)) && [[ ! ${seconds[1]} =~ ^[0-9]*\.?[0-9]+$ ]]; then
    echo "demo: --seconds must be a number, such as 10" >&2
    exit 2
fi

logs=$(mktemp -d)
started=() # Newest first, so that each stops before what it depends on.
status=0

# shellcheck disable=SC2317 # The trap calls it.
finish() {
    trap '' INT TERM HUP PIPE
    local pid
    for pid in "${started[@]}"; do
        kill "$pid" 2>/dev/null || true
        # Not `wait`, which can hang on a child that ended just as Ctrl-C interrupted the last one.
        while kill -0 "$pid" 2>/dev/null; do sleep 0.02; done
    done
    cat "$logs/arena" 2>/dev/null || true
    ((status == 0)) || cat "$logs/daemon" >&2 || true
    rm -rf "$logs"
}
trap finish EXIT
trap 'exit 0' INT TERM HUP

# The daemon and the arena get sessions of their own, so that Ctrl-C reaches them through finish(), in order. If this
# script is killed outright, they get SIGTERM.
apart=(setsid setpriv --pdeathsig TERM)
command -v setsid >/dev/null && command -v setpriv >/dev/null || apart=(env)

: >"$logs/daemon"
"${apart[@]}" "$bin/overanimd" --listen 127.0.0.1:0 --http 127.0.0.1:0 --threads 1 \
    --record "$logs/recordings" --record-transform-rate 60 --record-file-mib 8 --record-max-mib 64 2>>"$logs/daemon" &
started=($!)
until [[ $(<"$logs/daemon") =~ listening\ on\ (127\.0\.0\.1:[0-9]+).*HTTP\ on\ (127\.0\.0\.1:[0-9]+) ]]; do
    kill -0 "${started[0]}" 2>/dev/null || { status=1 && exit 1; }
    sleep 0.05
done
address=${BASH_REMATCH[1]}
note="See it in 3D, and click to hit, in the inspector: http://${BASH_REMATCH[2]}/"
echo "The daemon is at $address. In the arena, six figures spar among flying props, with hit-stops, slow motion and a pause."
echo "$note"

"${apart[@]}" "$bin/arena" --connect "$address" --world arena >"$logs/arena" 2>&1 &
started=($! "${started[@]}")
"$bin/overanim" watch --connect "$address" --world arena --note "$note" "${seconds[@]}" &
started=($! "${started[@]}")

# Any of the three ending ends the demo.
wait -n || status=$?
exit "$status"
