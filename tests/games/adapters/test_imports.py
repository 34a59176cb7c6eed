import graphlib
import re
from pathlib import Path

from matchproof.games import adapters


def test_no_adapter_imports_itself_by_way_of_others():
    """import-linter overlooks imports that only the type checker follows."""
    imports = {
        file.stem: re.findall(r"from matchproof\.games\.adapters\.(\w+)", file.read_text("utf-8"))
        for file in Path(adapters.__file__).parent.glob("*.py")
    }
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("readouts") < order.index("board") < order.index("game")
