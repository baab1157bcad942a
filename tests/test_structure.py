"""The rules of docs/design.md that import-linter cannot check."""

import ast
import re
from graphlib import TopologicalSorter

import grimp

from tests.support import ROOT

SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "board").rglob("*.py")
}


def test_no_imports_run_in_a_circle():
    graph = grimp.build_graph("board", cache_dir=None)
    # The package names its public records, which is no part of the way through the code.
    files = graph.modules - {"board"}
    imports = {file: graph.find_modules_directly_imported_by(file) & files for file in files}
    assert len(list(TopologicalSorter(imports).static_order())) == len(SOURCES) - 1


def test_all_sql_is_in_the_sidecars_package():
    with_sql = {name for name, tree in SOURCES.items() if re.search(r"\.execute(many|script)?\(", ast.unparse(tree))}
    assert {name.rpartition("/")[0] for name in with_sql} == {"board/store/sidecar"}


def test_only_the_identity_module_makes_a_caller():
    makers = [name for name, tree in SOURCES.items() if re.search(r"\bCaller\(|caller\._replace", ast.unparse(tree))]
    assert makers == ["board/actions/identity.py"]


def test_no_file_but_a_hosts_own_names_that_host():
    naming = [
        f"{name}:{node.lineno}"
        for name, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in ("claude", "codex", "gemini", "cursor")
    ]
    assert {place.rpartition("/")[0] for place in naming} == {"board/hosts"}


def test_no_pattern_has_a_possessive_quantifier_on_a_group():
    """Early releases of Python 3.11 match `(?:ab)*+` wrongly. Write `(?>(?:ab)*)`, which means the same."""
    # A brace may end a group that an f-string puts in.
    possessive = r"[)}]([*+?]|\{+[\d,]+\}+)\+"
    assert [name for name, tree in SOURCES.items() if re.search(possessive, ast.unparse(tree))] == []
