"""Matching a user's pictures with their masks or strokes."""

from pathlib import Path

from edge.capture.decoding.formats import READ_SUFFIXES
from edge.capture.finder import find_files, natural_order
from edge.model.errors import LeafedgeError
from edge.model.pictures import Mask, Picture


def pairs_in(pictures: Path, labels: Path) -> list[tuple[str, Path, Path]]:
    """Match two files, or the files of two folders by their names without suffixes."""
    if not (pictures.is_dir() or labels.is_dir()):
        return [(pictures.name, pictures, labels)]
    if not (pictures.is_dir() and labels.is_dir()) or pictures.samefile(labels):
        raise LeafedgeError("give a picture and its label, or a folder of pictures and another of labels")
    by_stem = {
        Path(name).with_suffix(""): labels / name for name in sorted(find_files(labels, READ_SUFFIXES))
    }
    named = ((name, by_stem.get(Path(name).with_suffix(""))) for name in find_files(pictures, READ_SUFFIXES))
    pairs = [(name, pictures / name, label) for name, label in named if label]
    if not pairs:
        raise LeafedgeError(
            f"no file in {labels} has the name of a picture in {pictures}, as a.png does for a.jpg"
        )
    return sorted(pairs, key=lambda pair: natural_order(pair[0]))


def same_size(mask: Mask, bgr: Picture, label: Path) -> Mask:
    if mask.shape != bgr.shape[:2]:
        raise LeafedgeError(f"{label} is not the size of its picture, {bgr.shape[1]} x {bgr.shape[0]}")
    return mask
