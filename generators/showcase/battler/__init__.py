"""A line of battler policies, trained with PPO in NumPy and Numba alone."""
