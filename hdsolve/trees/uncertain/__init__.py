"""The least average where cells are uncertain. docs/uncertain-search.md describes the search."""
