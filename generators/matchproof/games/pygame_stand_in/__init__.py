"""A pygame that records what is drawn, for a browser, which has no real one."""
