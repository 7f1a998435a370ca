"""Judging the layout of a page in a browser."""

from pathlib import Path

WIDTHS = (320, 390, 1280)
SCHEMES = ("light", "dark")

_LAYOUT_FAULTS = (Path(__file__).parent / "layout_faults.js").read_text(encoding="utf-8")


def layout_faults(page):
    """Text that is clipped or hidden without a cue, and small tap targets, at the width of each kind of screen."""
    faults = []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        faults += [f"At {width} px: {fault}" for fault in page.evaluate(_LAYOUT_FAULTS)]
    return faults
