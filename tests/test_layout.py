"""The rules of docs/contributing.md for what may import what. Imports inside functions count too."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sumkit

PACKAGE = Path(sumkit.__file__).parent
CONTRIBUTING = Path(__file__).parents[1] / "docs" / "contributing.md"
# From the top down. A listed folder need not exist.
FOLDERS = re.findall(r"^\| `(\w+)` \|", CONTRIBUTING.read_text(encoding="utf-8"), re.M)


def import_graph(package):
    """For each module of the package, the others that it imports."""
    files = {}
    for file in package.rglob("*.py"):
        files[".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")] = (
            file
        )
    graph = {}
    for module, file in files.items():
        parent = module if file.name == "__init__.py" else module.rpartition(".")[0]
        nodes = ast.walk(ast.parse(file.read_bytes()))
        imported = {name for node in nodes for name in imported_by(node, parent, files)}
        graph[module] = imported & files.keys() - {module}
    return graph


def imported_by(node, parent, modules):
    match node:
        case ast.Import(names=names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module=module, names=names, level=level):
            source = resolve_name("." * level + (module or ""), parent)
            return [name if (name := f"{source}.{alias.name}") in modules else source for alias in names]
        case ast.Call(
            func=ast.Name("import_module") | ast.Attribute(attr="import_module"), args=[ast.Constant(name)]
        ):
            return [name]
    return []


def find_cycle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


@pytest.fixture(scope="module")
def graph():
    return import_graph(PACKAGE)


def test_every_folder_is_documented():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} <= set(FOLDERS)


def test_imports_point_down_the_documented_folders(graph):
    def depth(module):
        name = module.removeprefix("sumkit.").partition(".")[0]
        return FOLDERS.index(name) if name in FOLDERS else -1 if name == "__main__" else len(FOLDERS)

    upward = [
        (module, target) for module in graph for target in graph[module] if depth(target) < depth(module)
    ]
    assert sorted(upward) == []


def test_no_files_import_each_other(graph):
    assert find_cycle(graph) is None


def test_no_folder_or_module_shadows_a_public_name():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_bytes())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom) and node.module]
    public = {alias.name for node in imports for alias in node.names}
    assert "evaluate" in public
    assert public & {*FOLDERS, *(path.stem for path in PACKAGE.iterdir())} == set()


@pytest.mark.parametrize(
    "statement",
    ["import kit.a", "from kit import a", "from kit.a import x", "from . import a", "import_module('kit.a')"],
)
def test_a_cycle_is_found_inside_a_function(tmp_path, statement):
    (package := tmp_path / "kit").mkdir()
    (package / "a.py").write_text("from kit.b import f")
    (package / "b.py").write_text(f"def f():\n    {statement}")
    assert set(find_cycle(import_graph(package))) == {"kit.a", "kit.b"}
