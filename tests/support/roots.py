"""Debian roots for the platform tests. They are built once, as root, and kept in .platform_cache."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("LEAFEDGE_PLATFORM_CACHE", PROJECT / ".platform_cache"))
_VARIABLES = {
    "MIRROR": os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian"),
    "PROJECT": str(PROJECT),
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
}
_BOOTSTRAP = "mmdebstrap --variant=apt --include=systemd,dbus,ca-certificates {0} {0} $MIRROR"
# libcamera's virtual camera needs the backported release.
_LIBCAMERA = """
echo "deb $MIRROR trixie-backports main" >trixie/etc/apt/sources.list.d/backports.list
chroot trixie apt-get update
chroot trixie apt-get install -y --no-install-recommends -t trixie-backports \\
    python3-libcamera libcamera-ipa python3-prctl python3-pil
"""
_INSTALL = """
rm -rf src && mkdir src
git -C "$PROJECT" ls-files -co --exclude-standard | tar -C "$PROJECT" -cT - | tar -C src -x
cp --parents /etc/resolv.conf /etc/hosts /etc/ssl/certs/ca-certificates.crt .
unshare -m sh -c 'mount -t proc proc proc && chroot . /src/systemd/install.sh'
"""


def shell(script, **options):
    command = ["bash", "-euc", script]
    done = subprocess.run(command, env=os.environ | _VARIABLES, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def built(name, script):
    if not (CACHE / f"{name}.done").exists():
        shutil.rmtree(CACHE / name, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        shell(script, cwd=CACHE)
        (CACHE / f"{name}.done").touch()
    return CACHE / name


def install(release):
    """Return a root in which systemd/install.sh has just installed this checkout."""
    root = built(release, _BOOTSTRAP.format(release) + (_LIBCAMERA if release == "trixie" else ""))
    shell(_INSTALL, cwd=root)
    return root


installed = functools.cache(install)
