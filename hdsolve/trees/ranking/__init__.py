"""The best few first queries, each with its own bounds, and a bound for all the others."""
