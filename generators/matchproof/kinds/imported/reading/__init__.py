"""From a file of results, as people keep them, to matches."""
