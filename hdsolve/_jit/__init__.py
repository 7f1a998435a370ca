"""All that touches the insides of Numba and llvmlite. Importing this package alone imports neither."""
