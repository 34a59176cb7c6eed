"""How a study was made, from its protocol, and how to check it."""

import json
import shlex
from collections.abc import Iterator
from urllib.parse import quote

from matchproof.pages import links
from matchproof.pages.blocks import (
    Basis,
    Blocks,
    Bullets,
    Buttons,
    Command,
    Element,
    Fact,
    Facts,
    Heading,
    Page,
    Paragraph,
)
from matchproof.pages.cautions import cautions, seed_list
from matchproof.pages.markup import Link, Text, code, counted, listed, strong
from matchproof.pages.study import Study
from matchproof.players.kind import kind_of
from matchproof.publish.archive import archive_parts, archive_sizes
from matchproof.publish.site.embeds import SITE_ADDRESS, with_address
from matchproof.publish.site.player_pages import file_size
from matchproof.store.formats import PROTOCOL, SUMS
from matchproof.studies.labels import MEANINGS

_OUTCOMES = {"points": "the points that the rules give", "return": "the sum of rewards"}
_NOT_CLAIMED = (
    "That no other seeds were tried first. Fresh seeds test that.",
    "That the players were trained as their author says, or that rivals were trained fairly.",
    "Anything about other opponents, other settings of the game, or training a model again.",
    "Who made the evidence. Hashes show consistency; only a signature shows authorship.",
)


def method_page(study: Study, own: Blocks) -> Page:
    blocks: Blocks = [
        Paragraph(
            *("Written from ", Link("the protocol", links.file(f"{study.folder}/{PROTOCOL}"))),
            *(". A fact marked ", strong("checked"), " is one that "),
            *(Link("verification", links.VERIFY), " holds the evidence to. One marked "),
            *(strong("declared"), " is only the author's word."),
        ),
        Heading("The protocol"),
        Facts([*_protocol_facts(study), *_label_facts(study)]),
        *cautions(study),
        *own,
        Heading("What no study here claims"),
        Bullets(_NOT_CLAIMED),
    ]
    return Page(links.METHOD, "Method", blocks, "Method")


def _protocol_facts(study: Study) -> Iterator[Fact]:
    protocol, game = study.protocol, study.protocol["game"]
    imported = protocol["origin"] == "imported"
    basis: Basis = "declared" if imported else "checked"
    yield Fact("Hash", code(study.digest), "checked")
    if "description" in protocol:
        yield Fact("Purpose", protocol["description"], "declared")
    version = f", version {game['version']}" if "version" in game else ""
    yield Fact("Game", [game["title"], " (", code(game["id"]), f"{version})"], basis)
    for path, digest in (game.get("sources", {}) | protocol.get("sources", {})).items():
        yield Fact("Rests on", [Link(code(path), links.file(path)), " ", code(digest)], "checked")
    if arguments := game.get("arguments"):
        yield Fact("Its arguments", code(json.dumps(arguments, ensure_ascii=False)), basis)
    if not imported:
        yield Fact("Outcome", _OUTCOMES.get(game["outcome"]) or code(game["outcome"]), basis)
        yield Fact("Cap", f"{counted(game['cap'], 'step')}; then the points so far stand", basis)
    if game["opening"]:
        yield Fact("Opening", f"{counted(game['opening'], 'step')} drawn from the seed", basis)
    if players := protocol["players"]:
        yield Fact("Players", Link(counted(len(players), "player"), "players/"), basis)
    if modes := sorted({entry["mode"] for entry in players if kind_of(entry).trained}):
        yield Fact("Models' mode", listed(modes), basis)
    if protocol["seeds"] and not imported:
        yield Fact("Seeds", seed_list(protocol["seeds"]), basis)
    if setups := protocol["setups"]:
        named = listed(setup["name"] for setup in setups)
        yield Fact("Setups", [f"{len(setups):,}: ", named], basis)
    for role, digest in protocol.get("uses", {}).items():
        yield Fact(f"Uses ({role})", _other_study(study, digest), "checked")
    for earlier in protocol.get("extends", ()):
        yield Fact("Extends", _other_study(study, earlier["protocol"]), "declared")


def _other_study(study: Study, digest: str) -> Text:
    other = study.others.get(digest)
    return Link(other.protocol["title"], links.study(other.name)) if other else code(digest)


def _label_facts(study: Study) -> Iterator[Fact]:
    labels = study.labels
    for key, meanings in MEANINGS.items():
        word = getattr(labels, key)
        basis: Basis = "declared" if key in labels.declared else "checked"
        yield Fact(key.capitalize(), [strong(word), f". {meanings[word]}"], basis)
    if study.protocol["origin"] != "imported":
        yield Fact("Role of the seeds", labels.role, "declared")


def verify_page(study: Study) -> Page:
    check = f"matchproof verify {SITE_ADDRESS}{links.study(study.name)} --expect {study.digest}"
    parts = list(archive_parts(study))
    size = file_size(sum(archive_sizes(study).values()))
    sums = shlex.quote(f"{study.folder}/{SUMS}")
    blocks: Blocks = [
        Element(
            "verify",
            {"study": study.folder, "url": True},
            [Paragraph("Checking in the browser needs JavaScript. The commands below do not.")],
        ),
        Heading("Check it without trusting this site"),
        Paragraph(
            "A site serves its own checker, so the independent check is your own copy of "
            "matchproof. It also compares these pages with the evidence."
        ),
        with_address(check),
        *(
            [
                Paragraph("To test whether the seeds were picked, play some of your own:"),
                with_address(f"{check} --fresh 20"),
            ]
            if study.watchable
            else []
        ),
        Heading("Signature"),
        *_signature(study, check),
        Heading("Download the study"),
        Paragraph(
            f"The evidence and every model that it names, {size} once unpacked.",
            " Unpack all the parts into one folder." if parts[1:] else None,
        ),
        Buttons([Link(part, quote(part)) for part in parts]),
        Command(f"sha256sum -c {sums}\nmatchproof verify {shlex.quote(study.folder)}"),
    ]
    return Page(links.VERIFY, "Check it yourself", blocks, "Verify")


def _signature(study: Study, check: str) -> Blocks:
    if study.fingerprint is None:
        return [Paragraph("This study is not signed, so nothing here shows who made it.")]
    return [
        Paragraph(
            *("Signed by the SSH key ", code(study.fingerprint), ". That shows who made it only "),
            "against a key that you got elsewhere, such as ",
            *(code("github.com/NAME.keys"), ". Save those as ", code("author.keys"), ", then:"),
        ),
        with_address(f"{check} --signer author.keys"),
    ]
