"""An arena ranks players of a two-seat game: pairs of them meet on every seed, from both seats.

The smoke test and the ladder are presets of it, with random play as the one baseline.
"""

from dataclasses import replace

from matchproof.folders import Deferred
from matchproof.kinds.arena import analysis, design, ladder, smoke
from matchproof.studies.claims import matchup_leads, standings_claims, standings_measures
from matchproof.studies.kind import Kind, KindAnalysis, KindDesign, StudyKind, unchanged
from matchproof.studies.standings import usable

KIND: Kind = StudyKind(
    name="arena",
    design=KindDesign(
        settings=design.ArenaSettings,
        shape=design.ArenaDesign,
        plan=design.plan,
        seats=(2,),
        schedule=design.schedule,
    ),
    analysis=KindAnalysis(
        shape=analysis.ArenaAnalysis,
        analyse=analysis.analyse,
        versions=(1, 2, 3),
        featured=analysis.featured,
        measures=standings_measures,
        claims=standings_claims,
        leads=matchup_leads,
        reported=usable,
        field_scores=analysis.field_scores,
        block_scores=analysis.block_scores,
        even_scores=analysis.even_scores,
    ),
    pages=Deferred(f"{__name__}.pages:PAGES"),
)
SMOKE = replace(
    KIND,
    name="smoke",
    design=replace(
        KIND.design, settings=smoke.SmokeSettings, plan=smoke.plan, schedule=smoke.schedule
    ),
    analysis=replace(
        KIND.analysis,
        shape=smoke.SmokeAnalysis,
        analyse=smoke.analyse,
        versions=(1, 2),
        featured=lambda *_: {},
        measures=smoke.measures,
        claims=smoke.claims,
        leads=smoke.leads,
        reported=unchanged,
    ),
    pages=Deferred(f"{__name__}.smoke_pages:PAGES"),
)
LADDER = replace(
    KIND,
    name="ladder",
    design=replace(
        KIND.design,
        settings=ladder.LadderSettings,
        shape=ladder.LadderDesign,
        plan=ladder.plan,
        schedule=ladder.schedule,
    ),
    analysis=replace(
        KIND.analysis,
        shape=ladder.LadderAnalysis,
        analyse=ladder.analyse,
        versions=(1, 2),
        featured=ladder.featured,
        measures=ladder.measures,
        claims=ladder.claims,
        leads=ladder.leads,
        reported=unchanged,
    ),
    pages=Deferred(f"{__name__}.ladder_pages:PAGES"),
)
KINDS = (KIND, SMOKE, LADDER)
