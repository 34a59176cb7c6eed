"""Three ways to train a linear policy, on three games."""
