"""A promotion: the verdict that follows from a gate, a ladder and a pilot bench."""

from matchproof.folders import Deferred
from matchproof.kinds.promotion import analysis, design
from matchproof.studies.kind import StudyKind

KIND = StudyKind(
    name="promotion",
    seats=(2,),
    settings=design.PromotionSettings,
    design=design.PromotionDesign,
    analysis=analysis.PromotionAnalysis,
    plan=Deferred(f"{__name__}.run:plan"),
    pages=Deferred(f"{__name__}.pages:PAGES"),
    run=Deferred(f"{__name__}.run:run"),
    check=Deferred(f"{__name__}.check:check"),
)
KINDS = (KIND,)
