"""The files that camera software leaves beside its frames, and that only repeat them."""

import contextlib
import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import Literal

from edge.capture.decoding.formats import RAW_SUFFIXES
from edge.capture.finder import file_name, folder_of, without_suffix

type CopyKind = Literal["thumbnail", "alias", "raw file"]


_SURE_THUMBNAIL = re.compile(r"(?i)(?:^|/)_?thumb(?:nail)?s?/|\.(?:th|thumb|thumbnail)\.\w+$")
# Frames have these words too, as in preview_0001.jpg or the lettuce Tom Thumb. So such a file is a thumbnail
# only if another has the same name without the word.
_SMALL_WORDS = r"thumb(?:nail)?s?|th|tn|small|mini|previews?|low-?res|\d{2,3}x\d{2,3}"
_SMALL = re.compile(rf"(?i)(?<![a-z\d])(?:{_SMALL_WORDS})(?![a-z\d])")
_ANY_SIZE = re.compile(rf"(?<![a-z\d])(?:{_SMALL_WORDS}|full|large|orig|originals?)(?![a-z\d])")
_NEWEST = re.compile(
    r"(?i)(?:cam(?:era)?[-_]?\d+[-_]|[a-z]+\d?[-_])?(?:last|latest|newest|current)"
    r"[-_]?(?:snap|snapshot|image|img|frame|photo|picture|cam(?:era)?[-_]?\d+)?\.\w+"
)
# A frame can be called this too, so only a file with a frame's bytes is an alias.
_PLAIN = re.compile(
    r"(?i)(?:image|img|photo|picture|frame|still|snap|snapshot|capture|(?:web)?cam|live|now)\.\w+"
)
_DIGIT = re.compile(r"\d")
_MOST_ALIKE = 4  # software keeps a copy or two of its newest frame


def find_copies(root: Path, names: Collection[str]) -> dict[str, CopyKind]:
    """Return the names under `root` that only repeat a frame, each with its kind.

    A picture's only file is never among them.
    """
    copies: dict[str, CopyKind] = {}
    copies |= dict.fromkeys(thumbnails(names), "thumbnail")
    copies |= dict.fromkeys(raw_twins([name for name in names if name not in copies]), "raw file")
    copies |= dict.fromkeys(aliases(root, [name for name in names if name not in copies]), "alias")
    return copies


def thumbnails(names: Collection[str]) -> list[str]:
    """Return the names that are thumbnails.

    Only names are compared, so a change of resolution is never taken for one.
    """
    small = {name for name in names if _SMALL.search(name)}
    if not small:
        return []
    sure = {name for name in small if _SURE_THUMBNAIL.search(name)}
    if len(sure) == len(names):
        return []
    wanted = set(map(_without_size, small - sure))
    twinned = wanted.intersection(_without_size(name) for name in names if wanted and name not in small)
    return [name for name in names if name in sure or (name in small and _without_size(name) in twinned)]


def raw_twins(names: Collection[str]) -> list[str]:
    """Raw files that have a developed picture of the same stem."""
    raws = {name for name in names if name[name.rfind(".") :].lower() in RAW_SUFFIXES}
    developed = {without_suffix(name) for name in names if raws and name not in raws}
    return [name for name in names if name in raws and without_suffix(name) in developed]


def aliases(root: Path, names: Collection[str]) -> set[str]:
    """Return the names that are second names for frames, such as latest.jpg.

    A link to a frame that is kept elsewhere counts as a frame itself.
    """
    numbered = {name for name in names if _DIGIT.search(file_name(name)) and not _says_newest(name)}
    in_use = {each for folder in set(map(folder_of, numbered)) for each in PurePath(folder, "_").parents}
    found = {name for name in names if _says_newest(name) and PurePath(name).parent in in_use}
    found.update(_links_within(root, {name for name in names if name not in found}))
    plain = [name for name in names if name not in found and _PLAIN.fullmatch(file_name(name))]
    found.update(_equal_files(root, plain, numbered - found))
    return found


def _without_size(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", _ANY_SIZE.sub("", without_suffix(name).lower())))


def _says_newest(name: str) -> bool:
    return bool(_NEWEST.fullmatch(file_name(name)))


def _links_within(root: Path, names: set[str]) -> Iterator[str]:
    top = os.path.join(os.path.realpath(root), "")  # noqa: PTH118 - pathlib is slow for a million names
    for name in names:
        if os.path.islink(top + name):  # noqa: PTH114
            target = os.path.realpath(top + name).removeprefix(top)
            if target in names and not (root / target).is_symlink():  # a loop of links ends at a link
                yield name


def _equal_files(root: Path, suspects: list[str], frames: set[str]) -> Iterator[str]:
    """The suspects that hold the same bytes as one of the frames."""
    if not (suspects and frames):
        return
    by_size = defaultdict(list)
    for name in suspects:
        if size := _size_of(root / name):
            by_size[size].append(name)
    for frame in frames:
        alike = by_size.get(_size_of(root / frame), [])
        with contextlib.suppress(OSError):
            # Uncompressed frames are all of one size, and comparing every pair of them would never end.
            if len(alike) <= _MOST_ALIKE:
                yield from (name for name in alike if filecmp.cmp(root / name, root / frame, shallow=False))


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
