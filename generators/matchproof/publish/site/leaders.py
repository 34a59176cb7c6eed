"""Chooses the two players, or teams, that a study's Experiment page opens on."""

from urllib.parse import parse_qs

from matchproof.pages.kind import Headline
from matchproof.pages.study import Study


def leading_pair(study: Study, headline: Headline) -> dict[str, str]:
    """As the attributes `a` and `b`: the pair that the headline offers to test, else the top two.

    Where the study has no ranking it is empty, and the page takes the first two players.
    """
    for action in headline.actions:
        page, _, query = (action.target or "").partition("?")
        if page == "experiment/":
            return {key: names[0] for key, names in parse_qs(query).items() if key in ("a", "b")}
    summary = study.summary
    rows = summary.get("ranking") or summary.get("rungs") or ()
    if "checkpoints" in summary:
        rows = sorted(summary["checkpoints"], key=lambda row: -row["strength"]["value"])
    names = [row["name"] for row in rows] or summary.get("order", ())
    known = study.protocol["design"].get("teams", study.players)
    able = (name for name in names if name in known and name not in study.abilities.barred)
    return dict(zip("ab", able, strict=False))
