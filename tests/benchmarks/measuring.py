"""What the benchmarks share."""

import compileall
import io
import os
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass

import numpy as np
import onnx
import psutil

from tests.support.networks import mlp
from tests.support.projects import REPOSITORY, Project


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    """The peak of its largest process."""


def start(*arguments, stdout=subprocess.DEVNULL, **options):
    command = [sys.executable, "-m", "matchproof", *map(str, arguments)]
    return time.perf_counter(), subprocess.Popen(command, stdout=stdout, **options)


def finish(started, expect=0):
    began, process = started
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == expect, process.args
    return Cost(
        time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def cost(*arguments, **options):
    """Of a whole command, start-up included."""
    return finish(start(*arguments, **options))


def earlier_commit(folder):
    """Lays out the commit that AGAINST names. Returns the environment in which commands are its,
    or None if there is nothing to compare with."""
    if not (commit := os.environ.get("AGAINST")):
        return None
    archive = subprocess.check_output(["git", "archive", commit], cwd=REPOSITORY)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder / "generators", quiet=1)
    return os.environ | {"PYTHONPATH": str(folder / "generators")}


def beside_earlier_commit(work, root, make_project, rounds=3):
    """The processor time of `run` and `verify`, now and at the commit that AGAINST names."""
    if not (earlier := earlier_commit(root / "earlier")):
        return

    def both_commands(name, env):
        study = make_project(root / name).study
        run = cost("run", study, "--workers", 1, env=env)
        audit = cost("verify", study, "--workers", 1, "--trust-game-code", env=env)
        return run.cpu, audit.cpu

    # The first round fills the caches of compiled code.
    times = [
        [both_commands(f"{when}-{number}", env) for when, env in (("now", None), ("then", earlier))]
        for number in range(1 + rounds)
    ]
    for name, now, before in zip(("run", "verify"), *np.median(times[1:], axis=0), strict=True):
        detail = f"{now:.1f} s and {before:.1f} s"
        row(
            f"{work}: `{name}`, beside the earlier commit",
            now / before,
            "×",
            most=1.1,
            detail=detail,
        )


def use_one_core():
    """For this process and its children, where the system allows."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


def _cpu_so_far():
    """Of this process and its workers, living or ended. Some games are always played in one."""
    own = psutil.Process()
    workers = sum(sum(one.cpu_times()[:4]) for one in own.children(recursive=True))
    return time.process_time() + sum(own.cpu_times()[2:4]) + workers


def cpu_seconds(work):
    began = _cpu_so_far()
    result = work()
    return _cpu_so_far() - began, result


def in_turn(*works):
    """Each one's median CPU time over three rounds, since a machine's speed drifts."""
    return np.median([[cpu_seconds(work)[0] for work in works] for _ in range(3)], axis=0)


def rates_in_turn(*works, turns=3):
    """The same, as a count per second, for work that returns how much it did."""
    rounds = [[count / seconds for seconds, count in map(cpu_seconds, works)] for _ in range(turns)]
    return np.median(rounds, axis=0)


def row(work, value, unit, *, least=None, most=None, detail=""):
    target = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    met = value >= least if least else value <= most if most else None
    verdict = {True: f"met: {target}", False: f"MISSED: {target}", None: ""}[met]
    print(f"{work:<62}{value:>9.2f} {unit:<3}{verdict:<24}{detail}", flush=True)


def zoo_sized_arena(root, players, seeds, **settings):
    """The showcase's evolved 12-16-16-3 networks, each shaken a little, so that they rally."""
    sources = sorted(REPOSITORY.glob("models/volleyball/[eg][ve]*.onnx"))
    project, chance = Project(root), np.random.default_rng(1)
    for number in range(players):
        graph = onnx.load(sources[number % len(sources)]).graph
        arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        layers = [
            [arrays[name] + chance.normal(0, 0.01, arrays[name].shape) for name in node.input[1:]]
            for node in graph.node
            if node.op_type == "Gemm"
        ]
        project.add(f"nets/{number}.onnx", mlp(layers))
    return project.configure(
        **{"players": ["nets/*.onnx"], "seeds": seeds, "cap": None, **settings}
    )


def warm_up(root, **options):
    """Fills the cache of compiled code."""
    project = zoo_sized_arena(root / "warm", 2, 1)
    cost("run", project.study, **options)
    cost("verify", project.study, **options)
