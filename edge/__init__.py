"""leafedge: leaf area from greenhouse cameras. docs/python.md describes the functions offered here."""

# The command line and camera processes start here too, and must not wait for numba and OpenCV.
lazy from edge.apps.api import cluster, read_picture, segment, traits
lazy from edge.model.errors import LeafedgeError

__version__ = "0.1.0"
__all__ = ["LeafedgeError", "cluster", "read_picture", "segment", "traits"]
