"""A real scheduler and real workers, on the loopback interface only."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.projects import Project, command

pytestmark = pytest.mark.slow

# The first worker to reach a match says who it is, and waits to be killed.
VICTIM = """
import os, time

def play(observation, legal, luck):
    marker = os.environ.get("VICTIM_FILE")
    if marker and not os.path.exists(marker):
        with open(marker, "a") as file:
            print(os.getppid(), os.path.dirname(__file__), file=file)
        if open(marker).read().split()[0] == str(os.getppid()):
            time.sleep(60)
    return [column for column in range(7) if legal[column]][int(luck * sum(legal))]
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import LocalCluster

    folder = tmp_path_factory.mktemp("cluster")
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp",
        processes=True,
        dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        env={"VICTIM_FILE": str(folder / "victim")},
    ) as running:
        running.victim_file = folder / "victim"
        yield running


def study(root):
    from tests.support.networks import random_model

    project = Project(root).add("victim.py", VICTIM).add("nets/n.onnx", random_model(1, 84, 7))
    players = ["victim.py:play", "nets/n.onnx", "random"]
    return project.configure(game="connect_four", cap=None, seeds=100, players=players)


def test_a_cluster_that_loses_a_worker_gives_the_bytes_of_a_local_run(cluster, tmp_path):
    local, remote = study(tmp_path / "local").run(), study(tmp_path / "remote")
    arguments = ["run", remote.study, "--cluster", cluster.scheduler_address]
    with subprocess.Popen([sys.executable, "-m", "matchproof", *arguments]) as running:
        while not (cluster.victim_file.exists() and cluster.victim_file.read_text()):
            assert running.poll() is None
            time.sleep(0.05)
        worker, own_root = cluster.victim_file.read_text().splitlines()[0].split(" ", 1)
        # It plays from copies of its own.
        assert Path(own_root) != remote.root
        assert Path(own_root, "nets/n.onnx").is_file()
        os.kill(int(worker), signal.SIGKILL)
        assert running.wait(300) == 0
    assert remote.evidence() == local.evidence()
    checked = command(
        *("verify", remote.study, "--cluster", cluster.scheduler_address),
        *("--trust-game-code", "--depth", "full", "--format", "json"),
    )
    assert (checked.status, checked.json["audited"]) == (0, 600)


def test_a_worker_with_another_version_is_refused(cluster, tmp_path):
    def pose_as(version):
        import matchproof
        from matchproof.engine.workers.cluster import installed_version

        matchproof.__version__ = version
        installed_version.cache_clear()

    with cluster.get_client() as client:
        client.run(pose_as, "0.0.1", workers=list(client.nthreads())[:1])
    project = study(tmp_path)
    refused = command("run", project.study, "--cluster", cluster.scheduler_address)
    assert refused.status == 2
    assert "has matchproof 0.0.1" in refused.err
    assert list(project.evidence()) == ["study.toml"]
