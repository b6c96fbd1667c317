"""What pictures.py and video.py need to know of each file format."""
