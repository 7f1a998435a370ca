"""Each solver beside its peer. Run by scripts/benchmark."""
