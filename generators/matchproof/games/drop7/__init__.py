"""Drop numbered discs, which pop when their number is the length of their row or column."""
