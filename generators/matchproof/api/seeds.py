"""`matchproof seeds`: reads and writes the ledger of the seeds that a project has used."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast, get_args

from matchproof.api.result import Result
from matchproof.bounds import MAX_SEED
from matchproof.errors import InputError, suggest
from matchproof.games.user_code import split_reference
from matchproof.pages.tables import Column, Table, rounded
from matchproof.store.files import path_from_root, project_root
from matchproof.store.ledger import Entry, Ledger, Role, Span, count, merge, spans_of, spell
from matchproof.studies.freeze import open_game
from matchproof.studies.seeds import next_fresh, record, standing
from matchproof.studies.settings import parse_seeds, seed_spans

Change = Literal["reserved", "released", "opened"]
_CHANGES: dict[str, Change] = {"reserve": "reserved", "release": "released", "open": "opened"}
_ACTIONS = ("list", "fresh", *_CHANGES)


def seed_ledger(
    action: str = "list",
    seeds: int | str | Sequence[int] | None = None,
    *,
    game: str | None = None,
    role: str | None = None,
    note: str | None = None,
    project: str | Path = ".",
) -> Result:
    """Show which seeds a project has used, or set some aside for a final test.

    Args:
        action: "list" shows the ledger. "fresh" names seeds that nothing has opened or reserved.
            "reserve" holds seeds for a role, and "release" frees them again. "open" records seeds
            that were used outside matchproof, as in training.
        seeds: A list, or a range such as "101-200". For "fresh", a count.
        game: The game's name. Each game has its own seeds.
        role: "training", "development", "fresh", "protected", "final" or "diagnostic".
        note: What the seeds are for.
        project: The folder that holds evidence/.

    Raises:
        InputError: The action or role is unknown, or the seeds are not free for it.

    Example:
        ```python
        matchproof.seed_ledger("reserve", "9001-9200", game="connect_four", role="final")
        ```
    """
    if action not in _ACTIONS:
        raise InputError(f'seeds has no action "{action}". {suggest(action, _ACTIONS)}')
    root = project_root(Path(project))
    game_id = game.strip() if game else None
    # An outside game may need arguments in order to load, and its name is already its id.
    file, rest = split_reference(game_id or "")
    if game and ":" not in rest:
        game_id = open_game({"game": game}, root).entry["id"]
    elif file:
        game_id = path_from_root(root, file) + rest
    if action != "list":
        if game_id is None or seeds is None:
            raise InputError(f"Give seeds and a game, as in `seeds {action} 100 --game drop7`.")
        if action == "fresh":
            return _fresh(root, game_id, seeds)
        entry: Entry = {
            "event": _CHANGES[action],
            "game": game_id,
            "seeds": _spans(seeds),
            "role": _role(action, role),
            "by": note or "matchproof seeds",
        }
        record(root, entry)
    entries = [entry for entry in standing(Ledger(root)) if game_id in (None, entry["game"])]
    # A study that only took over another's seeds opened none.
    entries = [entry for entry in entries if entry["seeds"]]
    return Result({"entries": entries}, [_table(entries)])


def _role(action: str, role: str | None) -> Role:
    if role is None and action == "reserve":
        raise InputError("Say what the seeds are kept for, as in --role final.")
    role = (role or ("training" if action == "open" else "development")).lower()
    if role not in get_args(Role):
        raise InputError(f'There is no role "{role}". {suggest(role, get_args(Role))}')
    return cast(Role, role)


def _spans(seeds: int | str | Sequence[int]) -> list[Span]:
    """Training can use more seeds than a study may, so ranges are never written out."""
    if not isinstance(seeds, int | str):
        return spans_of(parse_seeds(seeds))
    text = str(seeds).strip()
    if text.isdecimal() and not text.strip("0"):
        raise InputError('A lone number is a count, from 1. For the seed 0, write "0-0".')
    spans = merge(
        [span[0], span[-1]] for span in seed_spans(f"1-{text}" if text.isdecimal() else text)
    )
    if not spans or spans[-1][1] > MAX_SEED:
        raise InputError(f'Give seeds from 0 to {MAX_SEED}, as in "101-200".')
    return spans


def _fresh(root: Path, game: str, wanted: int | str | Sequence[int]) -> Result:
    if not str(wanted).strip().isdecimal():
        raise InputError("Say how many fresh seeds to name, as in `seeds fresh 256`.")
    seeds = spell(next_fresh(standing(Ledger(root)), game, count(_spans(wanted))))
    table = Table("fresh", "Fresh seeds", [Column("Game"), Column("Seeds")], [(game, seeds)])
    return Result({"game": game, "seeds": seeds}, [table])


def _table(entries: Sequence[Entry]) -> Table:
    columns = [*map(Column, ("Date", "Game", "Seeds")), Column("Count", rounded)]
    rows = [
        (
            *(entry.get("date"), entry["game"], spell(entry["seeds"]), count(entry["seeds"])),
            *(
                entry["role"] if entry["event"] != "released" else None,
                "panel spent" if "panel" in entry else entry["event"],
                entry["by"],
            ),
        )
        for entry in entries
    ]
    notes = [] if rows else ["No seeds have been opened or reserved here."]
    return Table(
        "ledger", "Seed ledger", [*columns, *map(Column, ("Role", "State", "By"))], rows, notes
    )
