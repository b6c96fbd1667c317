"""leafedge: leaf area from greenhouse cameras. docs/python.md describes the functions offered here."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.apps.api import cluster, read_picture, segment, traits
    from edge.model import LeafedgeError

__version__ = "0.1.0"
__all__ = ["LeafedgeError", "cluster", "read_picture", "segment", "traits"]


def __getattr__(name: str) -> object:
    """Load numba and OpenCV only when they are wanted: the command line and camera processes start here."""
    if name not in __all__:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("edge.model" if name == "LeafedgeError" else "edge.apps.api"), name)
