"""Reads a promotion's three studies, and writes the verdict."""

from matchproof.store.files import canonical_json
from matchproof.store.formats import ANALYSIS
from matchproof.store.parsing import dump_json
from matchproof.store.sums import sha256
from matchproof.studies.evidence import Evidence
from matchproof.studies.kinds.promotion import Stage, conclude
from matchproof.studies.runner import Job
from matchproof.studies.stored import StoredStudy


def run(job: Job) -> Evidence:
    folders = job.protocol["design"]["studies"]
    studies = {stage: StoredStudy(job.root / folder) for stage, folder in folders.items()}
    stages = {stage: Stage(study.protocol, study.analysis) for stage, study in studies.items()}
    analysis = dict(conclude(job.protocol, sha256(canonical_json(job.protocol)), stages))
    return Evidence(analysis, {ANALYSIS: dump_json(analysis)})
