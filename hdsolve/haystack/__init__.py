"""The haystack dimension, by search and by CP-SAT."""
