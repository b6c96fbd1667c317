"""The wiring of each command."""
