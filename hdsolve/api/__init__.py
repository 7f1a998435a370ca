"""The public functions: they join solvers, certificates and views."""
