"""Provably optimal query trees."""
