"""The compiled parts of the average search, and the bound cache."""
