"""report.html: one self-contained page about a folder of results."""
