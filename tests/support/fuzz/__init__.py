"""Seeded fuzzing of everything that turns outside bytes into values.

`targets` lists the parsers, `mutations` spoils their valid samples, and `runner` feeds them the result.
"""
