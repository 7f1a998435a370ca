"""SpelledValues and writing tables."""
