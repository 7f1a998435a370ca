"""The structured-bandit programs c, φ and ψ."""
