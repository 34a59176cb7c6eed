"""The showcase's connect four network, trained by self-play."""
