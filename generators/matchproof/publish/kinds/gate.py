"""How a gate is shown."""

from collections.abc import Sequence

from matchproof.publish.tables import Cell, Column, Table, percent, whole
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.gate import CheckResult, Gated, GateResults


def tables(protocol: Protocol, analysis: GateResults) -> list[Table]:
    return [gate_table(analysis["policies"])]


def outcome(check: CheckResult) -> str:
    return "pass" if check["passed"] else "FAIL" if check["blocking"] else "warning"


def shortfall(check: CheckResult) -> str:
    """Of a check that did not pass."""
    if not check["applied"]:
        return f'"{check["name"]}" never applied, so it has shown nothing'
    cases = "matches" if check["each"] == "match" else "decisions"
    return (
        f'"{check["name"]}" held in {check["held"]:,} of {check["applied"]:,} {cases}, and needs '
        f"{100 * check['at_least']:g}%"
    )


def gate_in_words(gated: Gated) -> str:
    missed = [check for check in gated["checks"] if not check["passed"]]
    if blocking := [shortfall(check) for check in missed if check["blocking"]]:
        return f"{gated['name']} fails the gate: {'; '.join(blocking)}."
    warnings = f", with a warning: {'; '.join(map(shortfall, missed))}" if missed else ""
    return f"{gated['name']} passes the gate{warnings}."


def gate_table(policies: Sequence[Gated]) -> Table:
    several = len(policies) > 1
    rows: list[list[Cell]] = [
        [
            *[gated["name"]] * several,
            check["name"],
            outcome(check),
            check["held"] / check["applied"] if check["applied"] else None,
            check["at_least"],
            check["applied"],
        ]
        for gated in policies
        for check in gated["checks"]
    ]
    columns = [*[Column("Policy")] * several, Column("Check"), Column("Result")]
    columns += [Column("Held", percent), Column("Needs", percent), Column("Cases", whole)]
    return Table("checks", "Gate", columns, rows, list(map(gate_in_words, policies)))
