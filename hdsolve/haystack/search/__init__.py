"""The search that proves HD ≤ U by branching on the adversary's responses."""
