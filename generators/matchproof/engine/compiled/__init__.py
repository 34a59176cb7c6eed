"""The referee's results by compiled code, for games from a rules file."""
