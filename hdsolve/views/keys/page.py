"""The key as one page to click through. Without its script, and in print, it is the numbered key."""

import base64
import hashlib
from importlib import resources

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from hdsolve.model.warnings import warn
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.html.environment import fill
from hdsolve.views.keys.page_data import KeyPageData
from hdsolve.views.keys.preface import DIRECTIONS, key_preface
from hdsolve.views.keys.steps import numbered_key

# The most cells of a table that a page holds.
MAX_PAGE_CELLS = 6_000_000
_SCRIPTS = ("numbers.js", "table.js", "walk.js", "words.js", "view.js")


def to_page(tree: QueryTreeData) -> str:
    preface = key_preface(tree)
    key = numbered_key(tree, preface.is_game)
    why_no_table = _why_no_table(tree)
    problem = tree._problem if why_no_table is None else None
    data = KeyPageData(tree, key, problem, preface.is_game).to_json()
    folder = resources.files("hdsolve.views.html") / "templates" / "key"
    script = "\n".join((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    style = fill("key/page.css")
    return fill(
        "key/page.html",
        preface=preface,
        directions=DIRECTIONS,
        key=key,
        steps=zip(key.steps, key.asides(), strict=True),
        why_no_table=why_no_table,
        data=htmlsafe_json_dumps(data, separators=(",", ":")),
        script=Markup(script),
        script_hash=_policy_hash(script),
        style=Markup(style),
        style_hash=_policy_hash(style),
    )


def _why_no_table(tree: QueryTreeData) -> str | None:
    """Why the page can only follow the tree, if so."""
    if tree._is_eps_greedy:
        return "its answers are ranges of numbers"
    if tree._problem is None:
        return "it was made without the table"
    cells = tree._problem.whole_table.codes.size
    if cells > MAX_PAGE_CELLS:
        reason = f"the table has {cells:,} cells, and a page holds at most {MAX_PAGE_CELLS:,}"
        warn(f"The page only follows the tree, with no way to skip a question or pick another: {reason}.")
        return reason
    return None


def _policy_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
