"""The least average cost of any tree."""
