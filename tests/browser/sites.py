"""Small built sites, and direct access to a Worker."""

import hashlib
import io
import json
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

from matchproof.api.build import build_site
from tests.support.networks import fragile_model, recurrent_model
from tests.support.projects import REPOSITORY, Project, command

COMLINK = REPOSITORY / "site/app/node_modules/comlink/dist/esm/comlink.min.mjs"
_WATCH_WORKERS = """
window.workers = {started: 0, running: new Set()};
window.Worker = class extends Worker {
  constructor(...given) { super(...given); workers.started++; workers.running.add(this); }
  terminate() { super.terminate(); workers.running.delete(this); }
};
"""


@dataclass
class Built:
    project: Project
    folder: Path

    def record(self, seed, *seats):
        records = self.project.records()
        return next(r for r in records if (r["seed"], r["seats"]) == (seed, list(seats)))


def build(root, folder, studies=()):
    assert build_site(root, out=folder / "site", studies=[root / study for study in studies])
    return folder / "site"


def publish(project):
    project.run()
    return Built(project, build(project.root, project.root.parent))


def small_study(folder):
    """Signed short volleyball: three plain networks, one with memory, one that fails, a script."""
    project = Project(folder / "project")
    project.add("models/memory.onnx", recurrent_model(4))
    project.add("models/broken.onnx", fragile_model("error"))
    project.configure(cap=240, baselines=["chaser"]).run()
    key = folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    assert command("sign", project.study, "--key", key).status == 0
    return Built(project, build(project.root, folder))


def watch_workers(page):
    """Gives a function for how many Workers have been started, and how many still run."""
    page.run(_WATCH_WORKERS)
    return lambda: tuple(page.run("return [workers.started, workers.running.size]"))


def start_engine(page, site, study, probe="", quantiles=None):
    """Makes a Worker `window.engine`. The Python `probe` becomes matchproof.browser.probe in it."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("matchproof/browser/probe.py", probe)
    provision = json.loads((site.folder / f"matchproof/{study}.json").read_bytes())
    provision["archives"]["probe.zip"] = hashlib.sha256(packed.getvalue()).hexdigest()
    if quantiles:
        table = site.overrides["matchproof/quantiles.json"] = json.dumps(quantiles).encode()
        provision["quantiles"] = hashlib.sha256(table).hexdigest()
    site.overrides |= {
        "probe.zip": packed.getvalue(),
        "comlink.js": COMLINK.read_bytes(),
        "blank.html": b"<!doctype html><title>Blank</title>",
    }
    page.open(f"{site.url}blank.html")
    page.run(
        """const [root, protocol, provision] = arguments;
        return import(`${root}comlink.js`).then((comlink) => {
          const worker = new Worker(`${root}matchproof/python.worker.js`, {type: "module"});
          Object.assign(window, {comlink, engine: comlink.wrap(worker)});
          return engine.start(JSON.parse(protocol), JSON.parse(provision), false);
        })""",
        site.url,
        (site.folder / study / "protocol.json").read_text(),
        json.dumps(provision),
    )


def call_engine(page, name, *arguments):
    script = "return engine.call(...JSON.parse(arguments[0])).then(JSON.stringify)"
    return json.loads(page.run(script, json.dumps([name, *arguments])))
