"""A race finds the best players of an arena or a solo study. It plays in rounds, and drops those
that are out of the running."""

from matchproof.folders import Deferred
from matchproof.kinds.race import analysis, design
from matchproof.studies.kind import Adaptive, KindAnalysis, KindDesign, StudyKind

KIND = StudyKind(
    name="race",
    design=KindDesign(
        settings=design.RaceSettings,
        shape=design.RaceDesign,
        plan=design.plan,
        seats=(1, 2),
        rounds=design.rounds,
    ),
    analysis=KindAnalysis(
        shape=analysis.RaceAnalysis,
        analyse=analysis.analyse,
        featured=analysis.featured,
        measures=analysis.measures,
        claims=analysis.claims,
        field_scores=analysis.field_scores,
        block_scores=analysis.block_scores,
    ),
    pages=Deferred(f"{__name__}.pages:PAGES"),
    adaptive=Adaptive(as_played=design.as_played, status=design.status),
)
KINDS = (KIND,)
