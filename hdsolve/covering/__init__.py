"""Covering problems: the fewest queries that rule out every other row."""
