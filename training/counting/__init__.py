"""Fits the network that counts leaves."""
