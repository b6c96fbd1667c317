"""Debian roots for the platform tests. They are built once, as root, and kept in .platform_cache."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
VERSION = (PROJECT / ".python-version").read_text().strip()
CACHE = Path(os.environ.get("LEAFEDGE_PLATFORM_CACHE", PROJECT / ".platform_cache"))
_VARIABLES = {
    "MIRROR": os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian"),
    "PROJECT": str(PROJECT),
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
}
# picamera2's own needs, which Raspberry Pi OS would bring with it.
_FOR_PICAMERA2 = "apt-get install -y --no-install-recommends python3-numpy python3-pil python3-prctl"
# libcamera's virtual camera needs Trixie's backported release. For Bookworm that must be compiled.
_LIBCAMERA = {
    "trixie": """
        echo "deb $MIRROR trixie-backports main" >/etc/apt/sources.list.d/backports.list
        apt-get update
        apt-get install -y --no-install-recommends -t trixie-backports python3-libcamera libcamera-ipa
    """,
    "bookworm": """
        echo "deb-src $MIRROR trixie-backports main" >/etc/apt/sources.list.d/backports.list
        apt-get update
        apt-get install -y --no-install-recommends dpkg-dev g++ libjpeg-dev libssl-dev libyaml-dev \\
            libyuv-dev meson pkgconf pybind11-dev python3-dev python3-jinja2 python3-ply python3-yaml
        cd /usr/src && apt-get source libcamera && cd libcamera-*/
        meson setup build --prefix /usr --buildtype plain --auto-features disabled \\
            -Dpipelines=virtual -Dipas= -Dpycamera=enabled -Dwerror=false
        meson install -C build
        mkdir -p /sys/bus/media/devices  # built without udev, libcamera starts only if this is there
    """,
}
_COPY_PROJECT = """
rm -rf src && mkdir src
git -C "$PROJECT" ls-files -co --exclude-standard | tar -C "$PROJECT" -cT - | tar -C src -x
"""


def shell(script, **options):
    command = ["bash", "-euc", script]
    done = subprocess.run(command, env=os.environ | _VARIABLES, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def built(name, build):
    """Return a folder of the cache. The first time, `build` is called to make it."""
    folder, done = CACHE / name, CACHE / f"{name}.done"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        build(folder)
        done.touch()
    return folder


def debian(release):
    bootstrap = f"mmdebstrap --variant=apt --include=systemd,dbus,ca-certificates {release}"
    return built(release, lambda root: shell(f"{bootstrap} {root} $MIRROR"))


def debian_with_libcamera(release):
    def build(root):
        shell(f"cp -a {debian(release)} {root}")
        inside(root, _LIBCAMERA[release] + _FOR_PICAMERA2)

    return built(f"{release}-libcamera", build)


def conda_python(platform, version=VERSION):
    """The folder of conda-forge's build of a Python. Debian does not have the project's."""
    create = f"micromamba create -y --platform {platform} -c conda-forge python={version}"
    return built(f"python-{version}-{platform}", lambda folder: shell(f"{create} -p {folder}"))


def inside(root, command):
    """Run a command in a root, with the host's network."""
    shell("cp --parents /etc/resolv.conf /etc/hosts /etc/ssl/certs/ca-certificates.crt .", cwd=root)
    chrooted = f"mount -t proc proc proc && chroot . sh -ec {shlex.quote(command)}"
    return shell(f"unshare -m sh -c {shlex.quote(chrooted)}", cwd=root)


def new_root(base, name):
    """A fresh copy of a root, with this checkout in /src and a Python for it in /opt/python."""
    root = CACHE / f"{base.name}-{name}"
    shell(f"rm -rf {root} && cp -a {base} {root} && cp -a {conda_python('linux-64')} {root}/opt/python")
    shell(_COPY_PROJECT, cwd=root)
    return root


def installed(base):
    """A copy of a root, in which systemd/install.sh has installed this checkout."""
    root = new_root(base, "installed")
    inside(root, f"PYTHON=/opt/python/bin/python{VERSION} /src/systemd/install.sh")
    return root


def boot(root, script):
    """Run a script under the root's own systemd. Return the lines that it printed, and the journal."""
    journal = shell(f"bash $PROJECT/tests/platform/boot_systemd.sh {script}", cwd=root, timeout=1800)
    return (root / "opt/unit.log").read_text().splitlines(), journal
