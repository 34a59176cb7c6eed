"""What verification found. Codes are stable: programs may rely on them."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

Depth: TypeAlias = Literal["bytes", "records", "replay", "full"]
DEPTHS: tuple[Depth, ...] = ("bytes", "records", "replay", "full")
INCOMPLETE = "records.incomplete"
_SHOWN_PER_CODE = 10


class Finding(NamedTuple):
    code: str
    file: str
    message: str


class Stop(Exception):  # noqa: N818
    """A finding after which nothing more can be checked."""

    def __init__(self, code: str, file: str, message: str) -> None:
        super().__init__(code, file, message)
        self.finding = Finding(code, file, message)


@dataclass
class Report:
    study: str = ""
    protocol: str | None = None
    sums: str | None = None
    """The hash of SHA256SUMS, which pins the results as well as the plan."""
    depth_reached: Depth | None = None
    """The deepest depth that passed."""
    signed_by: str | None = None
    matches: int = 0
    replayed: int = 0
    audited: int = 0
    decisions: int = 0
    tolerated: int = 0
    sample_seed: int | None = None
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """Findings by code, including those too many to list."""
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.findings

    def add(self, code: str, file: str, message: str) -> None:
        self.counts[code] += 1
        if self.counts[code] <= _SHOWN_PER_CODE:
            self.findings.append(Finding(code, file, message))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def to_json(self) -> dict[str, Any]:
        findings = [finding._asdict() for finding in self.findings]
        return {"ok": self.ok, **asdict(self), "findings": findings, "counts": dict(self.counts)}
