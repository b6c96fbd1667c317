"""Limits and names on which several parts must agree."""

MB = 1_000_000

MAX_MESSAGE_BYTES = 16 * MB
"""The largest message accepted from a broker."""

MAX_CAMERAS = 256
"""On one device."""

MAX_PIXELS = 120_000_000
"""The largest picture accepted: nearly twice the 64 MP of the largest Raspberry Pi sensor."""

RESULTS_MARKER = ".leafedge-results"
"""A folder with a file of this name holds output, which is never read as input."""

MASKS = "masks"
"""The folder of masks among the results of replay and `watch`."""

OVERLAYS, LABELS = "overlays", "labels"
"""The folders of the pictures that replay writes when asked."""

REPORT_FILES = "report-files"
"""The folder of the data and pictures that report.html loads."""

SEGMENT_PICTURES = "mask.png", "overlay.jpg", "clusters.png", "membership.png", "labels.png"
"""The pictures that `segment` writes."""

NO_KERNEL_CACHE = "LEAFEDGE_NO_KERNEL_CACHE"
"""Set in the environment when compiled kernels have nowhere to be kept."""
