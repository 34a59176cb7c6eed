"""The list of a study's players, and what each one is."""

from collections.abc import Callable, Iterator

from matchproof.players.entries import ModelEntry, PlayerEntry, Tensor, is_repeatable
from matchproof.publish import links
from matchproof.publish.blocks import Basis, Blocks, Buttons, Fact, Facts, Heading, Page, opening
from matchproof.publish.cautions import handicaps
from matchproof.publish.markup import Link, Text, code, listed
from matchproof.publish.study import Study
from matchproof.publish.table_view import TableView
from matchproof.publish.tables import Column, Table, whole
from matchproof.store.formats import MATCHES

_KINDS = {
    "onnx": "ONNX model",
    "script": "built-in script",
    "python": "Python player",
    "random": "uniform random",
    "imported": "imported name",
}
_MODES = {
    "sampled": "sampled: it draws from its own distribution",
    "greedy": "greedy: it takes its likeliest or best action",
}


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"


def player_pages(study: Study, results: Callable[[Study, str], Blocks]) -> list[Page]:
    entries = study.protocol["players"]
    if not entries:
        return []
    pages = [Page("players/", "Players", [_roster(entries)], "Players")]
    for entry in entries:
        name, actions = entry["name"], []
        if MATCHES in study.files:
            actions.append(Link("Its matches", links.matches(name)))
        if study.watchable:
            actions.append(Link("Play it live", links.live(name)))
        if "model" in entry:
            actions.append(Link("Download the model", links.file(entry["path"])))
        own = results(study, name)
        top, about = opening(own), Facts(list(_facts(entry)))
        blocks: Blocks = [Buttons(actions), *top, Heading("What it is"), about, *own[len(top) :]]
        pages.append(Page(links.player(name), name, blocks))
    return pages


def _roster(entries: list[PlayerEntry]) -> TableView:
    columns = [*map(Column, ("Player", "Is", "Settings", "Method", "Run")), Column("Step", whole)]
    rows = [
        [
            *(entry["name"], _KINDS[entry["kind"]]),
            ", ".join([entry["mode"]] * ("model" in entry) + handicaps(entry)) or None,
            *(entry.get("method"), entry.get("run"), entry.get("step")),
        ]
        for entry in entries
    ]
    empty = [one.heading for at, one in enumerate(columns) if all(row[at] is None for row in rows)]
    notes = ["Method, run and step are the author's word."] * ("Method" not in empty)
    return TableView(
        Table("entrants", "Everyone in the protocol", columns, rows, notes),
        lambda row, heading: links.player(entries[row]["name"]) if heading == "Player" else None,
        hide=empty,
    )


def _facts(entry: PlayerEntry) -> Iterator[Fact]:
    yield Fact(
        "Kind", _KINDS[entry["kind"]], "declared" if entry["kind"] == "imported" else "checked"
    )
    if "model" in entry:
        yield from _model_facts(entry, entry["model"])
    if script := entry.get("script"):
        basis: Basis = "checked" if is_repeatable(entry) else "declared"
        yield Fact("Script", [code(script["name"]), f", version {script['version']}"], basis)
        settings = [code(f"{key} = {value:g}") for key, value in script["parameters"].items()]
        if settings:
            yield Fact("Parameters", listed(settings, 100), basis)
    if source := entry.get("code"):
        yield Fact("Code", code(source["reference"]), "checked")
        for path, digest in source["sources"].items():
            yield Fact("File", [Link(code(path), links.file(path)), " ", code(digest)], "checked")
    if terms := handicaps(entry):
        yield Fact("Plays with", listed(terms), "checked")
    said: dict[str, Text] = {
        "About": entry.get("about"),
        "Method": entry.get("method"),
        "Training run": entry.get("run"),
        "Training step": whole(entry["step"]) if "step" in entry else None,
        "Budget": entry.get("budget"),
        "Exported from": entry["model"].get("source") if "model" in entry else None,
    }
    yield from (Fact(label, text, "declared") for label, text in said.items() if text)


def _model_facts(entry: PlayerEntry, model: ModelEntry) -> Iterator[Fact]:
    def shaped(tensor: Tensor) -> Text:
        sizes = ", ".join("batch" if size < 0 else str(size) for size in tensor["shape"])
        return code(f"{tensor['name']}: {tensor['dtype']} [{sizes}]")

    file = Link(code(entry["path"]), links.file(entry["path"]))
    yield Fact("File", [file, f", {file_size(model['bytes'])}"], "checked")
    yield Fact("SHA-256", code(model["sha256"]), "checked")
    yield Fact("Inputs", listed(map(shaped, model["inputs"]), 100), "checked")
    read_as = f", read as {model['output'].replace('_', ' ')}"
    yield Fact("Outputs", [listed(map(shaped, model["outputs"]), 100), read_as], "checked")
    yield Fact("Mode", _MODES[entry["mode"]], "checked")
