"""The judge of layouts finds each kind of fault, in both browsers, and accepts each kind of cue."""

import pytest

from tests.support.pages import layout_faults

pytestmark = pytest.mark.thorough

LONG = "word" * 100
BOX = "width: 100px; white-space: nowrap"
FAULTY = {
    "px wide": f"<p>{LONG}</p>",
    "cut off": f'<p style="{BOX}; overflow: hidden">{LONG}</p>',
    "scrolled away": f'<p style="height: 30px; width: 50px; overflow: auto">{"word " * 50}</p>',
    "tap target": '<a href="#">link</a>',
    "left of the page": '<p style="margin-left: -50px">word</p>',
}
SOUND = f"""
<p title="{LONG}" style="{BOX}; overflow: hidden; text-overflow: ellipsis">{LONG}</p>
<p aria-describedby="cue" style="{BOX}; overflow: auto">{LONG}</p><p id="cue">Scroll for more.</p>
<button style="height: 44px">button</button>
"""


def judge(page, folder):
    path = folder / "page.html"
    for fault, body in [*FAULTY.items(), (None, SOUND)]:
        path.write_text(f"<!DOCTYPE html>{body}")
        faults = layout_faults(page(path))
        assert bool(faults) == bool(fault)
        assert all(fault in sentence for sentence in faults)


def test_in_chromium(visit, tmp_path):
    judge(visit, tmp_path)


def test_in_firefox(firefox, tmp_path):
    def open_file(path):
        firefox.goto(path.as_uri())
        return firefox

    judge(open_file, tmp_path)
