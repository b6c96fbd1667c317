"""Pixels to measurements. Pure: no files, clock or threads."""
