"""Playing many runs, and adding up their regret."""
