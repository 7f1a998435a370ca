"""The claims `average` and `randomized`, as docs/certificates/trees.md defines them."""
