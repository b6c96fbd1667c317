"""leafedge: leaf area from greenhouse cameras."""

__version__ = "0.1.0"
