import re
from pathlib import Path

import sumkit

ROOT = Path(__file__).parents[1]


def test_imports_point_down_the_documented_layers():
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    layers = re.findall(r"^\| `(\w+)` \|", page, re.M)
    package = Path(sumkit.__file__).parent
    assert set(layers) == {own.parent.name for own in package.glob("*/__init__.py")}
    for depth, layer in enumerate(layers):
        for file in (package / layer).rglob("*.py"):
            imported = re.findall(r"(?:from|import) sumkit\.(\w+)", file.read_text(encoding="utf-8"))
            assert not set(imported) & set(layers[:depth]), file
