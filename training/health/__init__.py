"""Fits the network that finds yellow and brown leaves, on healthy plants that are then painted sick."""
