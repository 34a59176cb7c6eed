"""Linear policies for HalfCheetah, found by random search."""
