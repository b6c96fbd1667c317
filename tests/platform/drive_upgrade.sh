#!/bin/bash
# Upgrades a running old release whose broker is away, and prints what happened. boot_systemd.sh runs this.
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/opt/wheels UV_PYTHON_DOWNLOADS_JSON_URL=file:///opt/downloads.json

start_broker() {
    printf 'user root\nlistener 1883 127.0.0.1\nallow_anonymous true\npersistence true\npersistence_location /opt/\n' \
        >/opt/broker.conf
    mosquitto -c /opt/broker.conf >&2 &
    broker=$!
    until mosquitto_pub -t up -n; do sleep 0.2; done
}
listen() { mosquitto_sub -c -i reader -q 1 -t 'leafedge/+/top/stats' "$@"; }
# The service locks its outbox, so this reads a copy.
waiting() {
    rm -f /opt/outbox.sqlite*
    kill -STOP "$(value MainPID)" && cp /var/lib/leafedge/outbox.sqlite* /opt && kill -CONT "$(value MainPID)"
    python3 -c '
import sqlite3
outbox = sqlite3.connect("/opt/outbox.sqlite")
for [payload] in outbox.execute("SELECT payload FROM messages WHERE topic LIKE ? ORDER BY id", ["%/stats"]):
    print(payload.decode())'
}
# Runs the install with these variables, and succeeds if it fails with the words $1 and changes nothing.
fails_with() {
    ! env "${@:2}" /src/systemd/install.sh >/opt/install.log 2>&1 && cat /opt/install.log >&2 &&
        grep -q "$1" /opt/install.log && [ "$(value MainPID) $(echo /opt/leafedge/venv-*)" = "$old" ]
}

start_broker
listen -E
kill "$broker" && wait "$broker"

cat >/etc/leafedge/leafedge.toml <<CONFIG
[[camera]]
id = "top"
source = "simulated"
size = [320, 240]
interval_s = 3
start_day = 14.5
CONFIG
echo "right word" >/etc/leafedge/mqtt-password
sha256sum /etc/leafedge/* >/opt/config.sums
systemctl start leafedge
old="$(value MainPID) $(readlink /opt/leafedge/current)"
sleep 15

fails_with "outside /home" PYTHON=/root/python/bin/python && echo "hidden Python refused, old release runs on"
mv /opt/python.tar.gz /opt/away
fails_with "could not fetch Python" && echo "failed download explained, old release runs on"
mv /opt/away /opt/python.tar.gz
echo "numba<0.1" >/opt/impossible.txt
fails_with ResolutionImpossible PIP_CONSTRAINT=/opt/impossible.txt && echo "failed pip, old release runs on"

waiting >/opt/waiting.jsonl
PATH=/root/python/bin:$PATH /src/systemd/install.sh >&2
python=$(readlink "/proc/$(value MainPID)/exe")
echo "upgraded $(value ActiveState) $("$python" -V | cut -d. -f1,2) in $(cut -d/ -f1-4 <<<"$python")"

count=$(waiting | wc -l)
start_broker
listen -C $((count + 3)) -W 300 >/opt/heard.jsonl

rm /opt/wheels/uv-*
/src/systemd/install.sh >&2 && echo "reinstalled $(value ActiveState)"
echo "environments $(find /opt/leafedge -maxdepth 1 -name 'venv-*' | wc -l)"
sha256sum --quiet -c /opt/config.sums && echo "config kept"

systemctl stop leafedge
rm -r /etc/leafedge /var/lib/leafedge
/src/systemd/install.sh >&2 &&
    echo "new device $(value ActiveState) $(systemctl is-enabled leafedge), $(find /var/lib/leafedge -type f | wc -l) files"
