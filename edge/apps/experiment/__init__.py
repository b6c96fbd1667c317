"""The results of a replay that describe an experiment: `groups.csv` and `methods.md`."""
