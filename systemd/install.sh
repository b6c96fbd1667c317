#!/bin/sh
# Installs or upgrades leafedge as a service on 64-bit Raspberry Pi OS. Config and state are kept.
set -eu
umask 022

project=$(cd "$(dirname "$0")/.." && pwd)
home=/opt/leafedge

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

[ "$(id -u)" = 0 ] || fail "run this with sudo"
[ "$(getconf LONG_BIT)" = 64 ] || fail "leafedge needs the 64-bit Raspberry Pi OS: numba has no 32-bit wheels"

apt-get update -qq
packages="python3-venv python3-numpy passwd procps"
if apt-cache show python3-picamera2 >/dev/null 2>&1; then
    packages="$packages python3-picamera2"
else
    echo "This system offers no python3-picamera2, so only USB cameras will work."
fi
# shellcheck disable=SC2086
apt-get install -y -qq --no-install-recommends $packages

# Each install has a folder of its own, so one that fails leaves the running one whole.
mkdir -p $home
new=$(mktemp -d $home/venv-XXXXXX)
trap 'rm -rf "$new"' EXIT
chmod 755 "$new"
/usr/bin/python3 -m venv --system-site-packages "$new"
# picamera2 is built against the system's numpy, and breaks if pip replaces that.
numpy=$(/usr/bin/python3 -c 'import numpy; print(numpy.__version__)')
# /tmp may be in memory, of which a small board has too little.
TMPDIR=/var/tmp "$new/bin/pip" install --quiet --no-cache-dir --only-binary :all: "numpy==$numpy" "$project"
"$new/bin/python" -I -c 'import edge.apps.api'

id leafedge >/dev/null 2>&1 || useradd --system --user-group --groups video --home-dir /var/lib/leafedge \
    --shell /usr/sbin/nologin leafedge
install -d -o leafedge -g leafedge -m 750 /var/lib/leafedge
mkdir -p /etc/leafedge
[ -e /etc/leafedge/leafedge.toml ] || install -m 644 "$project/configs/leafedge.toml" /etc/leafedge/
[ -e /etc/leafedge/mqtt-password ] || install -m 600 /dev/null /etc/leafedge/mqtt-password
install -m 644 "$project/systemd/leafedge.service" /etc/systemd/system/

sync
ln -sfn "$new" $home/current
trap - EXIT
ln -sf $home/current/bin/leafedge /usr/local/bin/leafedge
systemctl enable --quiet leafedge
if [ -d /run/systemd/system ]; then
    echo "Starting. The first start compiles for a while."
    systemctl daemon-reload
    systemctl restart leafedge || echo "The service did not start; see: journalctl -u leafedge"
fi
find $home -maxdepth 1 -name 'venv-*' ! -path "$new" -exec rm -rf {} +

cat <<DONE
Installed $(leafedge --version). Name your broker in /etc/leafedge/leafedge.toml, then:
  sudo systemctl restart leafedge
  sudo leafedge check --config /etc/leafedge/leafedge.toml
DONE
