"""Debian roots for the platform tests. They are built once, as root, and kept in .platform_cache."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("LEAFEDGE_PLATFORM_CACHE", PROJECT / ".platform_cache"))
MIRROR = os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian")


def shell(script, **options):
    tools = {
        "MIRROR": MIRROR,
        "PROJECT": str(PROJECT),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    done = subprocess.run(
        ["bash", "-euc", script], env=os.environ | tools, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def built(name, script):
    if not (CACHE / f"{name}.done").exists():
        shutil.rmtree(CACHE / name, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        shell(script, cwd=CACHE)
        (CACHE / f"{name}.done").touch()
    return CACHE / name


def installed(release, packages=""):
    """A root in which systemd/install.sh has installed this checkout. Later calls upgrade it."""
    root = built(
        release,
        f"mmdebstrap --variant=apt --include=systemd,dbus,ca-certificates {release} {release} $MIRROR {packages}",
    )
    shell(
        """
        rm -rf src && mkdir src && git -C "$PROJECT" ls-files -co --exclude-standard | tar -C "$PROJECT" -cT - | tar -C src -x
        cp /etc/resolv.conf /etc/hosts etc/ && cp /etc/ssl/certs/ca-certificates.crt etc/host-ca.crt
        unshare -m sh -c 'mount -t proc proc proc && PIP_CERT=/etc/host-ca.crt chroot . /src/systemd/install.sh'
        """,
        cwd=root,
    )
    return root


@functools.cache
def trixie():
    # libcamera's virtual camera needs the backported release.
    return installed(
        "trixie",
        '"deb $MIRROR trixie-backports main" --customize-hook=\'chroot "$1" apt-get install -y --no-install-recommends '
        "-t trixie-backports python3-libcamera libcamera-ipa python3-prctl python3-pil'",
    )
