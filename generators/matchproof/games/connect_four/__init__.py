"""Drop discs in turn; four in a line wins."""
