"""The least average where cells are uncertain. docs/development/uncertain-search.md describes the search."""
