"""How imported results are shown."""

from matchproof.publish.kinds.arena import tables

__all__ = ["tables"]
