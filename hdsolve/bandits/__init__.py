"""Bandit policies and their simulation."""
