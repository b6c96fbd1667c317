"""`leafedge marker`: an ArUco marker to print at a known size."""

import numpy as np

from edge.vision.scale.markers import marker_cells


def marker_svg(side_mm: float) -> str:
    """Return the marker as SVG. Its black square is `side_mm` wide, and has the white margin that detection
    needs.
    """
    cells = marker_cells("4x4", 0)
    side = len(cells) + 2
    squares = "".join(f"M{x + 1} {y + 1}h1v1h-1z" for y, x in np.argwhere(cells == 0))
    page_mm = f"{side_mm * side / len(cells):.3f}mm"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{page_mm}" height="{page_mm}" '
        f'viewBox="0 0 {side} {side}">'
        f'<rect width="{side}" height="{side}" fill="white"/><path d="{squares}"/></svg>\n'
    )
