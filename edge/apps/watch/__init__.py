"""`leafedge watch`: the subscriber's side."""
