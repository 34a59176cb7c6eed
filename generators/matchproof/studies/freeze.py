"""From study.toml to a protocol. Everything that can be wrong with the input is found here."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from matchproof.engine.canary import canary, require_determinism
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError
from matchproof.games.atari import atari_game
from matchproof.games.contract import Game, Setup
from matchproof.games.load import is_builtin, is_own, load_game
from matchproof.games.user_code import forget_modules, is_unknown_python, split_reference
from matchproof.players.entries import PlayerEntry
from matchproof.store.action_logs import logs_per_file
from matchproof.store.files import canonical_json, path_from_root, read_json
from matchproof.store.formats import FORMAT, NO_GAME, Protocol, Refusal, outside_files
from matchproof.store.parsing import parse_json
from matchproof.store.schema import require_schema
from matchproof.studies.default_kind import (
    choose_kind,
    require_suited,
    review_partners,
    review_wins,
)
from matchproof.studies.keys import check_keys, require_keys
from matchproof.studies.kind import DEFAULT_SEEDS, FindKind, Kind
from matchproof.studies.labels import check_declared
from matchproof.studies.named import named_files
from matchproof.studies.patterns import player_lists
from matchproof.studies.planner import StudyPlanner
from matchproof.studies.secret import drawn_seeds, keeps_open_luck, secret_of
from matchproof.studies.settings import is_seed_count, parse_seeds
from matchproof.studies.submissions import ENTRANT_MOVE_SECONDS, submissions_by_request
from matchproof.studies.trials import (
    GameFacts,
    GameTrial,
    declared_files,
    explain_withheld,
    run_game,
    try_game,
    warn_unreplayable,
    withhold,
)

_log = logging.getLogger(__name__)


def freeze(
    find_kind: FindKind,
    settings: Mapping[str, Any],
    root: Path,
    label: str,
    stored: bool = True,
    earlier: Protocol | None = None,
    reusable: Mapping[str, PlayerEntry] | None = None,
    secret: str | None = None,
    failed: Sequence[Refusal] = (),
) -> Protocol:
    """Builds the protocol for a study.toml. Pass stored=False if no evidence will be written.

    `label` names the settings in messages. `earlier` is the stored study whose matches may be kept.
    Where the settings leave a choice open, its choice stands, and its files stay, even if private.
    A study with entrants keeps the secret of `earlier`, or else takes `secret`, or else draws one.
    `failed` are entries that have failed a match, and are left out.
    """
    check_keys(find_kind, settings, label)
    check_declared(settings.get("declared", {}), label)
    gameless = "game" not in settings
    if (
        earlier
        and earlier["game"]["id"] == settings.get("game")
        and "openspiel:" in settings["game"]
    ):
        settings = {"outcome": earlier["game"]["outcome"], **settings}
    if earlier and earlier["game"]["id"] == settings.get("game") and _has_short_atari_cap(earlier):
        settings = {"cap": earlier["game"]["cap"], **settings}
    held = outside_files(earlier) if earlier else {}
    files = declared_files(root, settings.get("files", ()))
    named = {*named_files(root, settings), *held} if stored else set()
    trial = GameTrial(None, {}, True)
    if stored and not gameless:
        trial = _try_game(settings, root, files, named)
    game = cast(Game, _NoGame()) if gameless else open_game(settings, root, stored)
    corpus = [] if gameless else corpus_of(settings, game, root)
    if trial.facts:
        # Seats or setups that come out of a set may have another order in this process.
        game.entry["seats"], corpus = trial.facts.entry["seats"], trial.facts.corpus
    altered = getattr(game, "altered_score", None)
    if altered and not earlier and "outcome" not in settings:
        raise InputError(
            f'{altered} Remove the wrapper, or accept its score with outcome = "return" in '
            "study.toml (--outcome on the command line)."
        )
    self_contained = trial.self_contained
    if (
        stored
        and (private := withhold(root, game.entry.get("sources", {}), named))
        and self_contained
    ):
        self_contained = False
        warn_unreplayable(game.entry["id"], explain_withheld(private))
    if not (gameless or is_builtin(game.entry["id"])):
        require_determinism(game, corpus)
    name = choose_kind(settings, game, corpus, earlier)
    kind = find_kind(name)
    require_suited(kind, game)
    require_keys(name, settings, label)
    if not (earlier or gameless) and len(game.entry["seats"]) == 2 and not kind.design.unlike_seats:
        review_wins(settings, game, corpus)
    if not earlier:
        review_partners(settings, game, corpus)
    default = kind.design.one_seat_seeds if len(game.entry["seats"]) == 1 else DEFAULT_SEEDS
    if earlier and earlier["seeds"] == parse_seeds(DEFAULT_SEEDS):
        default = DEFAULT_SEEDS
    seeds = [] if gameless else parse_seeds(settings.get("seeds", default))
    planner = StudyPlanner(root, game, corpus, settings.get("mode"), stored)
    planner.seeds, planner.played = seeds, earlier["players"] if earlier else ()
    planner.earlier, planner.reusable = earlier, reusable or {}
    planner.sources, planner.named = trial.files | files, named
    planner.submissions = submissions_by_request(root, [*player_lists(settings)])
    planner.failed = [*failed, *_failed_before(earlier, len(seeds))]
    planner.move_seconds = settings.get("move_seconds")
    if stored and planner.submissions and not planner.move_seconds and not _is_untimed(earlier):
        planner.move_seconds = ENTRANT_MOVE_SECONDS
    planner.memory_mb = settings.get("memory_mb", planner.memory_mb)
    kept_secret = secret_of(earlier) if earlier else None
    planner.secret = kept_secret or secret or planner.secret
    design = _plan(kind, settings, planner)
    players = [*planner.players.values()]
    for entry in players:
        entry.pop("secret", None)
    if kept_secret or (planner.has_entrants and not keeps_open_luck(earlier, players)):
        players = [{**entry, "secret": planner.secret} for entry in players]
        if is_seed_count(settings.get("seeds", default)):
            planner.seeds = drawn_seeds(planner.secret, len(planner.seeds))
    if "move_seconds" in settings and not (
        planner.has_entrants or any("code" in one for one in players)
    ):
        _log.warning("move_seconds limits only Python players, and %s has none.", label)
    protocol: Protocol = {
        "format": FORMAT,
        "title": settings.get("title", game.entry["title"]),
        "kind": name,
        "origin": "run",
        "game": game.entry,
        "players": players,
        "seeds": planner.seeds,
        "setups": planner.setups,
        "design": design,
        "analysis_version": kind.analysis.versions[-1],
        "logs_per_file": logs_per_file(game.entry),
    }
    optional = {key: settings.get(key) for key in ("description", "published", "declared")}
    optional |= {"refused": planner.refused, "private_entries": settings.get("private_entries")}
    optional |= {"uses": planner.uses, "sources": planner.sources, "unhashed": not self_contained}
    if trial.facts:
        optional["canary"] = _canary_apart(settings, root, trial.facts, planner.setups)
    elif not gameless:
        optional["canary"] = canary(game, planner.setups)
    # Read back, so that the run works from exactly what a verifier will read.
    frozen: Protocol = parse_json(
        canonical_json({**protocol, **{key: value for key, value in optional.items() if value}})
    )
    require_schema("protocol", frozen, f"The protocol from {label}")
    return frozen


def _plan(kind: Kind, settings: Mapping[str, Any], planner: StudyPlanner) -> Any:
    """The kind's design. If too few entries are sound for one, the error says why."""
    try:
        return kind.design.plan(settings, planner)
    except InputError as error:
        if not planner.refused:
            raise
        first = planner.refused[0]
        raise InputError(
            f"{error}\nEntries that were left out: {len(planner.refused):,}. The first is "
            f"{first['name']}. {first['reason']}"
        ) from None


def _failed_before(earlier: Protocol | None, seeds: int) -> list[Refusal]:
    """The entries that the stored study left out for failing a match on a seed that stays."""
    refused, staying = (
        (earlier.get("refused", []), earlier["seeds"][:seeds]) if earlier else ([], [])
    )
    return [one for one in refused if one.get("seed") in staying]


def _is_untimed(earlier: Protocol | None) -> bool:
    """Whether its Python players had no time limit. Giving them one would discard their matches."""
    codes = (entry["code"] for entry in earlier["players"] if "code" in entry) if earlier else ()
    return any("move_seconds" not in code for code in codes)


def _has_short_atari_cap(protocol: Protocol) -> bool:
    """Before format 3, Atari had the cap of any game that states no limit."""
    title = protocol["game"]["title"]
    return protocol["game"]["cap"] == 10_000 and bool(atari_game(title) or title.startswith("ALE/"))


class _NoGame:
    entry = NO_GAME


def parts_of(find_kind: FindKind, settings: Mapping[str, Any], root: Path, label: str) -> list[str]:
    """The studies to play before this one can be frozen."""
    check_keys(find_kind, settings, label)
    own = None if "game" in settings else find_kind(settings["kind"].lower()).own_evidence
    return [*own.parts(settings, root)] if own and own.parts else []


def open_game(settings: Mapping[str, Any], root: Path, stored: bool = True) -> Game:
    return load_game(root=root, **_game_request(settings, root, stored))


def _game_request(settings: Mapping[str, Any], root: Path, stored: bool) -> dict[str, Any]:
    file, rest = split_reference(settings["game"].strip())
    path = path_from_root(root, file) if file and stored else file
    keys = ("arguments", "wrappers", "outcome", "cap", "opening")
    known = settings.get("perfect_information", False)
    return {
        "game_id": path + rest,
        "perfect_information": known,
        **{key: settings.get(key) for key in keys},
    }


def _try_game(
    settings: Mapping[str, Any],
    root: Path,
    declared: Collection[str],
    named: Collection[str],
) -> GameTrial:
    """A game of unknown Python is tried in a process of its own."""
    request = _game_request(settings, root, True)
    # Gymnasium's robots take a user's model, whose files only a trial finds.
    has_model = "xml_file" in (request["arguments"] or ())
    unknown = is_unknown_python(request["game_id"], request["outcome"], request["wrappers"])
    if not (unknown or has_model):
        return GameTrial(None, {}, True)
    setups = _given_setups(settings, root)
    if not (is_own(request["game_id"]) or has_model):
        return GameTrial(run_game(root, request, setups)[0], {}, True)
    trial = try_game(root, request, setups, declared, named)
    if trial.files or declared or not trial.self_contained:
        forget_modules()
    return trial


def _canary_apart(
    settings: Mapping[str, Any], root: Path, facts: GameFacts, setups: list[Setup]
) -> str:
    """As a process with the fixed hash seed finds it, for the setups that the kind has chosen."""
    if setups == facts.corpus:
        return facts.canary
    again, _ = run_game(root, _game_request(settings, root, True), setups)
    if again is None:
        raise InputError(f"{facts.entry['id']} failed in random play on these setups. Mend it.")
    return again.canary


def worker_spec(protocol: Protocol, root: Path, stored: bool = False) -> WorkerSpec:
    """Matches that will be `stored` may read no file of the project that is not hashed."""
    files = outside_files(protocol)
    complete = stored and is_own(protocol["game"]["id"]) and not protocol.get("unhashed")
    return WorkerSpec(
        root, protocol["game"], protocol["players"], protocol["setups"], files, complete
    )


def _given_setups(settings: Mapping[str, Any], root: Path) -> Any:
    given = settings.get("setups")
    return read_json(root / given, "setups") if isinstance(given, str) else given


def corpus_of(settings: Mapping[str, Any], game: Game, root: Path) -> list[Setup]:
    given = _given_setups(settings, root)
    corpus: list[Setup] = list(game.corpus() if given is None else given)
    for name, count in Counter(setup["name"] for setup in corpus).most_common(1):
        if count > 1:
            raise InputError(f'Two setups have the name "{name}". Rename one.')
    if objection := game.setups_objection(corpus):
        raise InputError(objection)
    return corpus
