"""The pages that belong to no one study: home, the index, and how it all fits together."""

from collections.abc import Mapping, Sequence

from matchproof.pages import links
from matchproof.pages.blocks import opening
from matchproof.pages.cautions import partial_banner
from matchproof.pages.markup import Html, Link, Text, counted, join, tag
from matchproof.publish.outline import Outline
from matchproof.publish.site.frame import Frame, label_chips
from matchproof.studies.labels import MEANINGS, label_unrun


def home(outline: Outline, lead: Frame, frames: Sequence[Frame]) -> Html:
    """Its links start from the lead study's pages."""
    study = lead.study
    about: Text = [
        Link(study.protocol["title"], links.OVERVIEW),
        " ",
        study.protocol.get("description"),
    ]
    return join(
        lead.sheet.render([partial_banner(study)]),
        tag("p", about, css="eyebrow"),
        lead.sheet.render([lead.lede(1)]),
        lead.tabs(None),
        lead.sheet.render([*lead.cautions, *opening(lead.results)]),
        tag("section", Html(outline.prose), css="prose") if outline.prose.strip() else None,
        [tag("h2", "All studies"), _cards(outline, frames, 3)] if frames[1:] else None,
    )


def index(outline: Outline, frames: Sequence[Frame]) -> Html:
    legend = (
        [
            tag("h3", key.capitalize()),
            tag(
                "dl",
                (tag("div", tag("dt", word), tag("dd", text)) for word, text in meanings.items()),
                css="facts",
            ),
        ]
        for key, meanings in MEANINGS.items()
    )
    return join(
        tag("h1", "Studies"),
        tag("p", "Each finding is computed from that study's evidence, whatever it shows."),
        _cards(outline, frames, 2),
        tag("h2", "What the labels mean"),
        legend,
    )


def _cards(outline: Outline, frames: Sequence[Frame], level: int) -> Html:
    groups: dict[str, list[Html]] = {}
    used = {digest for one in frames for digest in one.study.protocol.get("uses", {}).values()}
    for frame in sorted(
        frames, key=lambda one: (one.study.name != outline.lead, one.study.digest in used)
    ):
        groups.setdefault(frame.study.protocol["game"]["title"], []).append(_card(frame))
    if outline.unrun:
        groups.setdefault("Not yet run", []).extend(map(_unrun_card, outline.unrun.values()))
    return join(
        [tag(f"h{level}", title), tag("ul", cards, css="cards")] for title, cards in groups.items()
    )


def _card(frame: Frame) -> Html:
    study = frame.study
    size: Text = None
    if matches := study.analysis.get("matches"):
        size = f" · {counted(matches, 'match', 'matches')}"
    return tag(
        "li",
        tag("p", study.protocol["kind"].replace("_", " "), size, css="kind"),
        tag("p", Link(study.protocol["title"], links.study(study.name)), css="name"),
        tag("p", frame.headline.sentence),
        label_chips(study.labels),
    )


def _unrun_card(said: Mapping[str, str]) -> Html:
    declared = {key: value for key, value in said.items() if key != "title"}
    return tag(
        "li",
        tag("p", said.get("title"), css="name"),
        tag("p", said.get("description")),
        label_chips(label_unrun("proposal", declared)),
    )
