"""The manual as a site. Its source is the root of the project, so that the pages' relative links hold as they are."""

import re
import shutil
from pathlib import Path

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

import hdsolve

ROOT = Path(__file__).parents[2]

# Each part lists its pages in order. A pattern stands for the pages that no part names, so a new page is never lost.
NAVIGATION = {
    "Recipes": [
        "docs/goals",
        "docs/recipes/troubleshoot",
        "docs/recipes/identification-key",
        "docs/recipes/panel",
        "docs/recipes/game",
        "docs/recipes/certify-hd",
        "docs/recipes/bandit",
        "docs/recipes/*",
    ],
    "Guide": [
        "docs/tables",
        "docs/costs-and-uncertainty",
        "docs/trees",
        "docs/keys",
        "docs/ask",
        "docs/predict",
        "docs/greedy",
        "docs/panels",
        "docs/report",
        "docs/haystack",
        "docs/dimensions",
        "docs/certificates",
        "docs/allocations",
        "docs/formulas",
        "docs/bandits",
        "docs/policies",
        "docs/python",
        "docs/long-runs",
        "docs/*",
    ],
    "Reference": [
        "docs/reference/*",
        "docs/reference",
        "docs/file-formats",
        "docs/families",
        "docs/glossary",
        "docs/limits",
        "docs/papers",
        "docs/benchmarks",
        "instances/catalogue/README",
    ],
    "Certificate formats": ["docs/certificates/*"],
    "Development": ["docs/development/architecture", "docs/development/*"],
}

project = "hdsolve"
release = hdsolve.__version__
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["README.md", "docs/**.md", "instances/catalogue/README.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 6
smartquotes = False  # It would turn the -- of an option into a dash.

html_theme = "furo"
html_title = "hdsolve"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False


def pages_of(entry: str) -> list[str]:
    if "*" not in entry:
        return [entry]
    named = {name for entries in NAVIGATION.values() for name in entries}
    found = {page.relative_to(ROOT).with_suffix("").as_posix() for page in ROOT.glob(f"{entry}.md")}
    return sorted(found - named)


def add_navigation(app: Sphinx, name: str, source: list[str]) -> None:
    """Sphinx wants the navigation in the home page, which must stay plain Markdown in the repository."""
    if name == root_doc:
        for caption, entries in NAVIGATION.items():
            pages = "\n".join(page for entry in entries for page in pages_of(entry))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def unlink_folders(app: Sphinx, name: str, source: list[str]) -> None:
    """A folder can be browsed in the repository, but is neither a page nor a download. Its link keeps only its text."""
    here = (ROOT / name).parent
    source[0] = re.sub(
        r"\[([^\[\]]+)\]\(([\w./-]+)\)",
        lambda link: link[1] if (here / link[2]).is_dir() else link[0],
        source[0],
    )


def add_index(app: Sphinx, error: Exception | None) -> None:
    """Browsers and servers look for index.html."""
    if error is None:
        shutil.copyfile(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", add_navigation)
    app.connect("source-read", unlink_folders)
    app.connect("build-finished", add_index)
