"""`leafedge run`: cameras to the outbox to the broker."""
