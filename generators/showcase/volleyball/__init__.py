"""Six ways to train a volleyball policy, in NumPy and Numba alone."""
