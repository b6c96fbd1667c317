"""`python -m edge` is the `leafedge` command."""

from edge.cli import main

main()
