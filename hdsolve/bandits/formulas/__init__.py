"""c and γ of a row as rational functions of the symbols in a table."""
