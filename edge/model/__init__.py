"""What moves between the parts of leafedge: frames, rows of results, messages and the few errors."""
