"""Holds a rules file's compiled matches to its plain ones."""

import re
from array import array
from collections.abc import Sequence

from matchproof.engine.match import Outcome
from matchproof.engine.play import Engine, complete
from matchproof.errors import InputError
from matchproof.verify.contract.breach import BreachError
from matchproof.verify.contract.play import Watched

_CAUSES = (
    "Compiled, integers wrap at 64 bits, a slice is a view and not a copy, a float state holds no "
    "integers, and globals are frozen."
)


def compare_compiled(engine: Engine, matches: Sequence[Watched]) -> None:
    """Only for matches that plain Python has played: compiled code does not check its indices."""
    try:
        for match in matches:
            _follow(engine, match)
        outcomes = complete(engine.play([match.slot for match in matches]))
    except InputError as error:
        hint = " To index by a float state's value, take int() of it." * ("getitem" in str(error))
        raise BreachError("compile", re.sub(r"\s+", " ", str(error)) + hint) from None
    except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
        raise BreachError(
            "compiled", f"Only when compiled, it raises {error!r}. {_CAUSES}"
        ) from None
    for match, outcome in zip(matches, outcomes, strict=True):
        if _result(outcome) != _result(match.outcome):
            raise _differs(match, "the match, played in a batch, ends differently")


def _follow(engine: Engine, match: Watched) -> None:
    asked = [iter(questions) for questions in match.questions]
    for seen in engine.follow(match.slot, match.outcome.logs, watch=True):
        if isinstance(seen, Outcome):
            if _result(seen) != _result(match.outcome):
                raise _differs(match, f"it ends on {seen.points}, not {match.outcome.points}")
            continue
        rows, count = seen.observations.tobytes(), len(seen.decisions)
        size, flags = len(rows) // count, len(seen.legal) // count
        for at, (row, legal) in zip(range(count), asked[seen.seat], strict=False):
            place = f"at decision {seen.decisions[at]} of seat {seen.seat}"
            pairs = zip(array("f", rows[at * size : (at + 1) * size]), array("f", row), strict=True)
            for index, (compiled, plain) in enumerate(pairs):
                if compiled != plain:
                    raise _differs(
                        match, f"{place}, out[{index}] is {compiled:.9g}, not {plain:.9g}"
                    )
            if seen.legal[at * flags : (at + 1) * flags] != legal:
                raise _differs(match, f"{place}, other actions are legal")


def _result(outcome: Outcome) -> object:
    return outcome.ending, outcome.steps, [*outcome.points], [*outcome.logs], [*outcome.metrics]


def _differs(match: Watched, how: str) -> BreachError:
    return BreachError("compiled", f"Compiled, on seed {match.slot.seed}, {how}. {_CAUSES}")
