"""Works out times, cameras and copies by comparing the names and times of a folder's files."""
