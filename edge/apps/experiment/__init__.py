"""What a replay says of an experiment: `groups.csv` and `methods.md`."""
