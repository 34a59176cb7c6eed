"""Imported scores as a suite's files."""

import logging

from matchproof.errors import InputError
from matchproof.kinds.suite import KIND
from matchproof.kinds.suite.analysis import conclude
from matchproof.kinds.suite.design import MAX_TASKS, SCORES, SuiteProtocol
from matchproof.kinds.suite.reading import Imported
from matchproof.kinds.suite.references import FARTHEST_NORMALISED
from matchproof.kinds.suite.wording import is_raw
from matchproof.stats.native import NativeQuantiles
from matchproof.store.files import canonical_json
from matchproof.store.formats import ANALYSIS, FORMAT, NO_GAME, PROTOCOL, Protocol
from matchproof.store.parsing import MAX_JSON_BYTES, dump_json, parse_json
from matchproof.store.schema import require_schema
from matchproof.store.sums import sha256
from matchproof.studies.evidence import StudyFiles

_log = logging.getLogger(__name__)
_LIKELY_RAW = 100
_WAY_OUT = (
    "add the columns low and high, or a method called random. A suite that lists them under "
    "imports uses its own tasks' references instead."
)


def imported_suite(
    found: Imported, title: str, description: str | None
) -> tuple[Protocol, StudyFiles]:
    if len(found.tasks) > MAX_TASKS:
        raise InputError(f"There are over {MAX_TASKS} tasks, the limit. Import fewer.")
    scores = dump_json({"scores": found.scores})
    protocol: SuiteProtocol = {
        "format": FORMAT,
        "title": title,
        "kind": KIND.name,
        "origin": "imported",
        "game": NO_GAME,
        "players": [],
        "seeds": [],
        "setups": [],
        "design": {"tasks": [*found.tasks.values()], "imports": [], "scores": sha256(scores)},
        "analysis_version": KIND.versions[-1],
        "logs_per_file": 1,
    }
    if description:
        protocol["description"] = description
    frozen = canonical_json(protocol)
    require_schema("protocol", protocol, "The imported study")
    analysis = conclude(parse_json(frozen), sha256(frozen), {}, found.scores, NativeQuantiles())
    files = {PROTOCOL: frozen, SCORES: scores, ANALYSIS: dump_json(analysis)}
    if max(map(len, files.values())) > MAX_JSON_BYTES:
        raise InputError("These scores give more than a verifier will read. Import fewer.")
    bare = analysis["tasks"][0]["low"]["source"] == "as imported"
    if is_raw(analysis):
        _log.warning(
            f"Over a quarter of the scores lie beyond ±{FARTHEST_NORMALISED}, so they are taken as "
            f"raw, and get no IQM. To get one, {_WAY_OUT}"
        )
    elif bare and max(abs(one["score"]) for one in found.scores) > _LIKELY_RAW:
        _log.warning(
            f"Some scores are over {_LIKELY_RAW}, yet all are taken as normalised already. If they "
            f"are not, {_WAY_OUT}"
        )
    return protocol, StudyFiles(dict(analysis), files)
