"""Kernels may be chosen by batch size, so a model's last bits may depend on it."""

import inspect

import numpy as np
import pytest

from matchproof.engine.play import complete
from matchproof.engine.workers.shards import cut_shards
from matchproof.games.spaces import observation_size
from matchproof.kinds import find_kind
from matchproof.players.tolerance import OUTPUT_TOLERANCE
from matchproof.studies.freeze import worker_spec
from matchproof.studies.stored import StoredStudy
from tests.support import catch
from tests.support.networks import convolutional_model, lstm_model
from tests.support.projects import Project

pytestmark = pytest.mark.slow


def convolutional(project):
    project.add("catch.py", inspect.getsource(catch)).add("nets/big.onnx", convolutional_model())
    assert (project.root / "nets/big.onnx").stat().st_size > 10 * 2**20
    return project.configure(
        game="catch.py:make", cap=6, seeds=20, players=["nets/big.onnx:divide_by=1"]
    )


def recurrent(project):
    project.add("nets/big.onnx", lstm_model())
    return project.configure(cap=4, seeds=2100, players=["nets/*.onnx", "random"])


@pytest.fixture(scope="module", params=[convolutional, recurrent])
def played(request, tmp_path_factory):
    return request.param(Project(tmp_path_factory.mktemp("large"))).run(workers=1)


def engine_of(project):
    return worker_spec(StoredStudy(project.study).protocol, project.root).engine


def largest_gap(project):
    """Between each row's outputs alone and in batches, as a share of the largest output."""
    engine, rng = engine_of(project), np.random.default_rng(1)
    player = complete(engine.player("big"))
    size = observation_size(engine.game.entry["observation"])
    rows, memory = (rng.random((67, width), np.float32) for width in (size, player.memory_size))

    def outputs(batch):
        cuts = (slice(at, at + batch) for at in range(0, len(rows), batch))
        return np.vstack([np.hstack(player.network.infer(rows[at], memory[at])) for at in cuts])

    alone = outputs(1)
    return max(abs(outputs(batch) - alone).max() for batch in (2, 7, 32, 67)) / abs(alone).max()


def test_batch_size_moves_outputs_far_less_than_the_audit_allows(played):
    assert largest_gap(played) < OUTPUT_TOLERANCE / 10


def test_two_workers_give_the_same_bytes_over_several_shards(played):
    protocol, before = StoredStudy(played.study).protocol, played.evidence()
    assert (
        len(cut_shards(engine_of(played), find_kind(protocol["kind"]).design.schedule(protocol)))
        > 1
    )
    assert played.run(workers=2, overwrite=True).evidence() == before


def test_the_audit_passes_though_it_batches_otherwise(played):
    report = played.check(depth="full", trust_code=True)
    assert (report.findings, report.audited) == ([], len(played.records()))
