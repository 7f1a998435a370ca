"""Greedy beside the optimal trees."""
