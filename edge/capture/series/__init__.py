"""What the names and times of a folder's files show when they are judged together."""
