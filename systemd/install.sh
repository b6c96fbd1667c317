#!/bin/sh
# Installs or upgrades leafedge as a service on 64-bit Raspberry Pi OS. Config and state are kept.
# To choose its Python: sudo PYTHON=/path/to/python systemd/install.sh
set -eu
umask 022

project=$(cd "$(dirname "$0")/.." && pwd)
home=/opt/leafedge
version=$(cat "$project/.python-version")
# /tmp may be in memory, of which a small board has too little.
export TMPDIR=/var/tmp

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# Prints the real path of a Python, if it has the right version and the service can run it.
usable() {
    real=$("$1" -I -c 'import os, sys; print(os.path.realpath(sys.executable))' 2>/dev/null) || return
    case $real in /home/* | /root/* | /run/user/* | /tmp/* | /var/tmp/*) return 1 ;; esac # the unit hides these
    runuser -u nobody -- "$real" -I -c "import ensurepip, sys; sys.exit(not sys.version.startswith('$version.'))" \
        2>/dev/null && echo "$real"
}

# Has uv, in a throwaway environment under $1, put a Python in $home/python. Prints its path.
fetch_python() {
    echo "Fetching Python $version with uv." >&2
    export UV_PYTHON_INSTALL_DIR=$home/python UV_NO_CACHE=1 UV_NO_CONFIG=1
    /usr/bin/python3 -m venv "$1/uv" >&2 &&
        "$1/uv/bin/pip" install --quiet --no-cache-dir --only-binary :all: uv >&2 &&
        "$1/uv/bin/uv" python install --no-bin --compile-bytecode "$version" >&2 &&
        usable "$("$1/uv/bin/uv" python find --system --managed-python "$version")"
}

[ "$(id -u)" = 0 ] || fail "run this with sudo"
[ "$(getconf LONG_BIT)" = 64 ] || fail "leafedge needs the 64-bit Raspberry Pi OS: numba has no 32-bit wheels"

apt-get update -qq
packages="ca-certificates passwd procps python3-venv"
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

if [ -n "${PYTHON:-}" ]; then
    python=$(usable "$PYTHON") || fail "$PYTHON is not a Python $version that the service can run. It needs the \
venv module, and must be readable by all users, outside /home, /root and /tmp"
else
    python=$(usable $home/current/bin/python || usable "python$version" || fetch_python "$new") ||
        fail "could not fetch Python $version. Install it outside /home, and run: sudo PYTHON=/path/to/python$version $0"
fi
"$python" -m venv --clear "$new"
"$new/bin/pip" install --quiet --no-cache-dir --only-binary :all: "$project"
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
    systemctl daemon-reload
    # On the example config it would queue readings under the host name, which the broker may never take.
    if cmp -s "$project/configs/leafedge.toml" /etc/leafedge/leafedge.toml && ! systemctl -q is-active leafedge; then
        echo "The service is not started, since its config is still the example. It also starts at the next boot."
    else
        echo "Starting. The first start compiles for a while."
        systemctl restart leafedge || echo "The service did not start; see: journalctl -u leafedge"
    fi
fi
find $home -maxdepth 1 -name 'venv-*' ! -path "$new" -exec rm -rf {} +

cat <<DONE
Installed $(leafedge --version). Name the device and your broker in /etc/leafedge/leafedge.toml, then:
  sudo systemctl restart leafedge
  sudo leafedge check --config /etc/leafedge/leafedge.toml
DONE
