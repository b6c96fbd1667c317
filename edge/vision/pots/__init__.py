"""From a frame's mask to each pot's plant and its traits."""
