"""A panel: locked positions with every action labelled, on which rankers are judged.

Its matches are the games that the positions come from.
"""

from matchproof.folders import Deferred
from matchproof.kinds.panel import design
from matchproof.studies.kind import StudyKind

KIND = StudyKind(
    name="panel",
    seats=(1,),
    settings=design.PanelSettings,
    design=design.PanelDesign,
    analysis=design.PanelAnalysis,
    plan=Deferred(f"{__name__}.planning:plan"),
    schedule=design.schedule,
    featured=design.featured,
    pages=Deferred(f"{__name__}.pages:PAGES"),
    run=Deferred(f"{__name__}.run:run"),
    check=Deferred(f"{__name__}.check:check"),
    schemas={
        "position": design.Position,
        "scenes": design.Scenes,
        "rankings": dict[str, design.ActionValues],
    },
)
KINDS = (KIND,)
