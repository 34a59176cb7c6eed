"""How a gate is shown."""

from collections.abc import Callable, Sequence

from matchproof.kinds.gate.analysis import CheckResult, Failure, Gated, GateResults
from matchproof.kinds.gate.design import GateProtocol
from matchproof.pages import links
from matchproof.pages.blocks import (
    Blocks,
    Bullets,
    Command,
    Element,
    Heading,
    Headline,
    Paragraph,
)
from matchproof.pages.kind import KindPages
from matchproof.pages.markup import Text, linked, strong
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    percent,
    whole,
)


def tables(protocol: GateProtocol, analysis: GateResults) -> list[Table]:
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


def gate_view(policies: Sequence[Gated], within: Callable[[str], str | None]) -> Blocks:
    """`within` turns a target among the gate's own pages into one from the page that shows this."""
    rows = [(gated["name"], check) for gated in policies for check in gated["checks"]]

    def link(row: int, heading: str) -> str | None:
        return within(links.matches(rows[row][0])) if heading == "Cases" else None

    misses: list[Text] = [
        [
            f'For {name}, the first exception to "{check["name"]}" is in ',
            linked(_place(failure), within(_watch(failure))),
            ". The check allows some." if check["passed"] else ".",
        ]
        for name, check in rows
        if (failure := check["failure"])
    ]
    return [TableView(gate_table(policies), link), Bullets(misses)]


def _place(failure: Failure) -> str:
    step = "" if failure["step"] is None else f", at step {failure['step'] + 1}"
    return f"match {failure['match']}{step}"


def _watch(failure: Failure) -> str:
    return links.watch(failure["match"]) + (f"&step={failure['step']}" if failure["step"] else "")


def headline(study: Study) -> Headline:
    policies = study.analysis["policies"]
    detail = "A gate checks behaviour, however often a policy wins."
    if len(policies) == 1:
        return Headline(gate_in_words(policies[0]), detail)
    passing = sum(gated["passed"] for gated in policies)
    return Headline(f"The gate lets through {passing} of {len(policies)} policies.", detail)


def overview(study: Study) -> Blocks:
    policies = study.analysis["policies"]
    failures = [
        check["failure"]
        for gated in policies
        for check in gated["checks"]
        if check["failure"] and not check["passed"]
    ]
    match = (failures or [policies[0]["reading"]])[0]["match"]
    return [
        *gate_view(policies, lambda target: target),
        Heading("The first failure" if failures else "A game to read"),
        Element(
            "match",
            {"study": study.folder, "match": match},
            [Command(f"matchproof recap {study.folder} {match}")],
        ),
    ]


def method(study: Study) -> Blocks:
    design = study.protocol["design"]
    terms = [
        [
            strong(check["name"]),
            f": {'blocking' if check['blocking'] else 'advisory'}, on each {check['each']}",
            ", in greedy play" * check["greedy"],
            f', with setups tagged "{check["tag"]}".' if check["tag"] else ".",
        ]
        for check in design["checks"]
    ]
    rival = f", against {design['field'] or 'itself'}" * (len(study.protocol["game"]["seats"]) == 2)
    return [
        Paragraph(
            f"For each check, a policy plays one match on every seed{rival}. A check passes if it "
            "applied at all, and held in the share of cases that it needs. The battery is fixed, "
            "so there are no intervals; it shows nothing about behaviour that no check looks for."
        ),
        Bullets(terms),
    ]


PAGES = KindPages(tables, headline, overview, method)
