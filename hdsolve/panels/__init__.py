"""Panels: fixed sets of queries, all asked at once, that tell the rows or their labels apart."""
