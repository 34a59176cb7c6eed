"""How fast a browser runs a live Hopper, which at 125 steps a second is Gymnasium's quickest robot.

Its two policies are as large as RL Zoo's, with random weights, and a fall does not end an episode.
"""

import tempfile
from pathlib import Path

from tests.benchmarks.browser import afresh, measure
from tests.benchmarks.measuring import row
from tests.browser.server import Site
from tests.browser.sites import publish
from tests.support.networks import mlp, random_layers
from tests.support.projects import Project

RATE = 125
# Steps and seconds, from the first frame that moves to the last.
_TIME_THE_EPISODE = """
const {session} = arguments[0];
return new Promise((resolve) => {
  let first;
  const timer = setInterval(() => {
    const {step, ending} = session.frame;
    if (step) first ??= [step, performance.now()];
    if (!ending) return;
    clearInterval(timer);
    resolve([step - first[0], (performance.now() - first[1]) / 1000]);
  }, 20);
});
"""


def pace(page, site, query):
    """Steps a second, and the processor seconds that the browser took for each second."""

    def used():
        return measure(page, lambda one: sum(one.cpu_times()[:2]))

    page.open(f"{site.url}studies/main/watch/?live=1&{query}")
    page.wait_text(".badge", "Live")
    before = used()
    steps, seconds = page.run(_TIME_THE_EPISODE, page.find("mp-arena"))
    return steps / seconds, (used() - before) / seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder, "project"))
        for seed, name in enumerate(("one", "two")):
            layers = random_layers(seed, [11, 256, 256, 3], 0.1)
            project.add(f"nets/{name}.onnx", mlp(layers, "Tanh", output="action"))
        game = {"game": "gymnasium:Hopper-v5", "arguments": {"terminate_when_unhealthy": False}}
        project.configure(**game, cap=None, seeds=2, players=["nets/*.onnx"])
        site = Site(publish(project).folder)
        for what, query in {"one Hopper": "a=one", "two side by side": "a=one&b=two"}.items():
            steps, cores = afresh("chromium", pace, site, query)
            detail = f"{steps:.0f} steps/s, {cores:.1f} cores"
            row(f"{what}, live, beside real time", steps / RATE, "×", least=0.98, detail=detail)
        site.close()


if __name__ == "__main__":
    main()
