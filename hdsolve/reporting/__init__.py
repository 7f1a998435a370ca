"""The report: solving its parts within one run, and placing its certificates."""
