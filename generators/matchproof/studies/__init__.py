"""Studies: freezing a protocol, playing it, and one module per kind in `kinds`."""
