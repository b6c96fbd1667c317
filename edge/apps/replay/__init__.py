"""`leafedge replay`: captured frames through the daemon's pipeline."""
