"""Where matches are played: in this process, on a pool of them, or on a cluster."""
