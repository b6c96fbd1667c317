"""Cameras on the network. They need no process of their own."""
