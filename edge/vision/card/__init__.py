"""A 24-patch colour card: where it lies, what it says of the light, and keeping it out of the mask."""
