"""A site as one zip, which opens from a disk with no server."""
