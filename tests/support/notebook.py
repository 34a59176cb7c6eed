"""Runs the manual's notebook in a real kernel, and writes its outputs into its page."""

import base64
import re
import tempfile

import nbclient
import nbformat

from tests.support.manual import MANUAL, blocks

PAGE = "tutorial/notebook.md"
_CELL = re.compile(r"(^```python\n.*?^```\n)(\n<!-- output -->.*?<!-- end -->\n)?", re.S | re.M)


class Client(nbclient.NotebookClient):
    """Also keeps what was displayed while a cell ran, which an update may have replaced since."""

    def output(self, outs, msg, display_id, cell_index):
        self.displayed = [*getattr(self, "displayed", ()), msg["content"].get("data", {})]
        return super().output(outs, msg, display_id, cell_index)


def run_notebook(folder):
    sources = [block.text for block in blocks(PAGE) if block.language == "python"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    client = Client(notebook, timeout=600, resources={"metadata": {"path": str(folder)}})
    # Files, and no ports, join the kernel to this process.
    client.km = client.create_kernel_manager()
    # A socket's path must be short, and pytest's folders have long names.
    with tempfile.TemporaryDirectory() as sockets:
        client.km.transport, client.km.ip = "ipc", f"{sockets}/kernel"
        client.execute(cleanup_kc=True)
    return notebook.cells, client.displayed


def value_of(cell):
    """What a cell gave or printed, by media type."""
    shown = {}
    for output in cell.outputs:
        if output.output_type == "execute_result":
            shown |= output.data
        elif output.get("name") == "stdout":
            shown["text/plain"] = shown.get("text/plain", "") + output.text
    return shown


def video_in(shown):
    found = re.search(r'data:video/mp4;base64,([^"]+)', shown.get("text/html", ""))
    return found and base64.b64decode(found[1])


def _as_markdown(shown):
    if video := video_in(shown):
        (MANUAL / "pictures/notebook-video.mp4").write_bytes(video)
        source = "../../pictures/notebook-video.mp4"
        return f'<video controls muted style="max-width: 100%" src="{source}"></video>'
    if "image/png" in shown:
        (MANUAL / "pictures/notebook-plot.png").write_bytes(base64.b64decode(shown["image/png"]))
        return "![Each model's mean score, with its interval](../pictures/notebook-plot.png)"
    return f"```text\n{shown['text/plain'].rstrip()}\n```"


def write_cells(cells):
    values = map(value_of, cells)

    def with_output(found):
        shown = next(values)
        output = f"\n<!-- output -->\n\n{_as_markdown(shown)}\n\n<!-- end -->\n" if shown else ""
        return found[1] + output

    text = (MANUAL / PAGE).read_text(encoding="utf-8")
    (MANUAL / PAGE).write_text(_CELL.sub(with_output, text), encoding="utf-8")
