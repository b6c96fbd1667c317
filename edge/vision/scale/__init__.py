"""From pixels to millimetres: the lens, markers, and the plane in which the leaves lie."""
