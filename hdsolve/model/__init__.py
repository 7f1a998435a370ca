"""The table, the rules of the game on it, and what follows from them without a search."""
