"""What a run owes to the evidence that its folder holds already."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.store.formats import SUMS, Protocol
from matchproof.store.parsing import parse_json
from matchproof.store.records import UNPLAYED, Played, slot_of
from matchproof.store.workspace import Workspace
from matchproof.studies.kind import Kind
from matchproof.studies.stored import StoredStudy


def freeze_as_stored(
    freeze: Callable[[Protocol | None], Protocol], workspace: Workspace, replacing: bool
) -> Protocol:
    """A study that is run again, resumed or extended keeps its format and analysis version."""
    earlier: list[Protocol] = [*map(parse_json, workspace.frozen())]
    sealed = None
    with contextlib.suppress(InputError):
        earlier.insert(0, sealed := StoredStudy(workspace.study).protocol)
    if sealed and not replacing:
        return freeze(sealed)
    newest = freeze(None)
    for like in earlier:
        if {"format", "analysis_version"} & {*_differences(like, newest)}:
            same = freeze(like)
            # Another machine's last bits change a canary, and the hashes of a promotion's stages.
            if not {*_differences(like, same)} - {"extends", "canary", "sources"}:
                return same
    return newest


def meet_earlier(
    kind: Kind, folder: Path, prefix: str, protocol: Protocol, extend: bool, overwrite: bool
) -> dict[Slot, Played]:
    """Refuses to replace other evidence unasked, and notes in `protocol` what it extends."""
    if not (folder / SUMS).exists() or (overwrite and not extend):
        return {}
    study = StoredStudy(folder)
    try:
        earlier = study.protocol
    except InputError as error:
        raise InputError(f"{error}\nTo replace it, add --overwrite.") from None
    if "extends" in earlier:
        protocol["extends"] = list(earlier["extends"])
    changed = _differences(earlier, protocol)
    if not extend:
        if changed:
            cause = _against_extension(kind, earlier, protocol)
            way = (
                f"It cannot be extended: {cause}. Add"
                if cause
                else "Add --extend to keep its matches and play only new ones, or"
            )
            raise InputError(
                f"{prefix} holds evidence of a different protocol (changed: {', '.join(changed)}). "
                f"{way} --overwrite to replace it, or put this study.toml in a new folder."
            )
        return {}
    if cause := _against_extension(kind, earlier, protocol):
        raise InputError(
            f"{prefix} cannot be extended: {cause}. An extension only adds players or seeds. "
            "Undo that change, or use --overwrite."
        )
    if changed:
        counts = {"players": len(earlier["players"]), "seeds": len(earlier["seeds"])}
        protocol.setdefault("extends", []).append({"protocol": study.digest, **counts})  # type: ignore[typeddict-item]
    kept = (match for match in study.played() if match.record["ending"] not in UNPLAYED)
    return {slot_of(match.record): match for match in kept}


def _differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in {*first, *second} if first.get(key) != second.get(key))


def _against_extension(kind: Kind, earlier: Protocol, protocol: Protocol) -> str | None:
    fixed = ("kind", "game", "setups", "canary", "origin", "sources")
    causes = [f"its {key} changed" for key in fixed if earlier.get(key) != protocol.get(key)]
    players = {entry["name"]: entry for entry in protocol["players"]}
    for entry in earlier["players"]:
        if players.get(entry["name"]) != entry:
            causes.append(f"{entry['name']} {'changed' if entry['name'] in players else 'is gone'}")
    if not causes and (dropped := {*kind.schedule(earlier)} - {*kind.schedule(protocol)}):
        causes.append(f"{len(dropped):,} of its matches are no longer scheduled")
    return causes[0] if causes else None
