"""`leafedge setup`: a local page for aiming a camera, drawing pots, setting the scale and teaching."""
