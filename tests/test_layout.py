"""What a newcomer relies on to find things. The direction of imports is checked by import-linter."""

import ast
from collections import Counter

from tests.support.folders import ROOT

PACKAGE = ROOT / "hdsolve"
GENERATED = PACKAGE / "certificates" / "checker.py"


def test_the_root_holds_no_loose_helpers():
    assert sorted(path.name for path in PACKAGE.glob("*.py")) == ["__init__.py", "__main__.py"]


def test_a_class_name_means_one_thing():
    modules = [ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py") if path != GENERATED]
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_architecture_page_names_every_package():
    page = (ROOT / "docs" / "development" / "architecture.md").read_text(encoding="utf-8")
    packages = [path.parent.name for path in PACKAGE.glob("*/__init__.py")]
    assert [name for name in packages if f"`{name}/`" not in page] == []
