"""A name in results that were played elsewhere."""

from matchproof.players.kind import PlayerKind


class ImportedKind(PlayerKind):
    name, title, plays = "imported", "imported name", False


KIND = ImportedKind()
