"""How a solo study is shown."""

from matchproof.publish.tables import Column, Table, amount
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.solo import SoloAnalysis


def tables(protocol: Protocol, analysis: SoloAnalysis) -> list[Table]:
    columns = [Column("Player"), *(Column(name, amount) for name in ("Mean", "Low", "High"))]
    rows = [
        (row["name"], row["mean"]["value"], row["mean"]["low"], row["mean"]["high"])
        for row in analysis["players"]
    ]
    return [Table("scores", protocol["title"], columns, rows)]
