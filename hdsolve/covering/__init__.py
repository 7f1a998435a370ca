"""The cheapest set of queries that settles some pairs of rows: specifying sets, teaching sets and panels."""
