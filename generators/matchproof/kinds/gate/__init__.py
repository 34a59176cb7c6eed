"""The gate: named checks on behaviour, over a fixed battery of seeded matches.

A record's `notes` hold what each check made of that match.
"""

from matchproof.folders import Deferred
from matchproof.kinds.gate import analysis, design
from matchproof.studies.kind import StudyKind

KIND = StudyKind(
    name="gate",
    seats=(1, 2),
    settings=design.GateSettings,
    design=design.GateDesign,
    analysis=analysis.GateAnalysis,
    plan=design.plan,
    schedule=design.schedule,
    analyse=analysis.analyse,
    featured=analysis.featured,
    measures=analysis.measures,
    claims=analysis.claims,
    annotate=design.annotate,
    without_own_code=design.without_own_code,
    pages=Deferred(f"{__name__}.pages:PAGES"),
)
KINDS = (KIND,)
