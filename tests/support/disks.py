"""A real, small disk to fill, and a card that alters what was written."""

import contextlib
import os
import subprocess

import pytest

PAGE_BYTES = 4096


class SmallDisk:
    def __init__(self, folder, size_mb):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        if self._mount("-t", "tmpfs", "-o", f"size={size_mb}m", "none"):
            pytest.skip("needs the right to mount a tmpfs")

    def fill(self, leaving_bytes=0):
        with (self.folder / "filler").open("ab", buffering=0) as file:
            with contextlib.suppress(OSError):
                while True:
                    file.write(bytes(65_536))
            file.truncate(max(0, file.tell() - leaving_bytes))

    def free(self):
        (self.folder / "filler").unlink(missing_ok=True)

    def set_writable(self, writable):
        assert not self._mount("-o", "remount,rw" if writable else "remount,ro")

    def close(self):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    def _mount(self, *arguments):
        return subprocess.run(["mount", *arguments, self.folder], capture_output=True, check=False).returncode


def zero_page(path, number):
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), bytes(PAGE_BYTES), number * PAGE_BYTES)


def flip_bit(path, place, bit=0):
    with path.open("r+b") as file:
        [byte] = os.pread(file.fileno(), 1, place)
        os.pwrite(file.fileno(), bytes([byte ^ 1 << bit]), place)


def everything(outbox):
    listed = []
    while batch := outbox.waiting(listed[-1].id if listed else 0):
        listed += batch
    return listed
