"""The recipe for the context network's weights. See README.md in this folder."""
