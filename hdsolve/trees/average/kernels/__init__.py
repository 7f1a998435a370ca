"""The compiled parts of the average search."""
