"""The built site is whole, and needs no network."""

import subprocess
import sys
from functools import cache
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.folders import ROOT

pytestmark = pytest.mark.thorough


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.anchors = {""}
        self.links = set()
        self.loaded = set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.anchors.add(attributes.get("id"))
        if address := attributes.get("href") or attributes.get("src"):
            (self.links if tag == "a" else self.loaded).add(address)


read = cache(Page)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--conf-dir", ROOT / "docs" / "site"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, ROOT, folder], check=True)
    return folder


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_elsewhere(site):
    faults = []
    for path in site.rglob("*.html"):
        page = read(path)
        for link in page.links | page.loaded:
            address = urlsplit(link)
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            if address.netloc:
                is_sound = link not in page.loaded
            else:
                anchor = unquote(address.fragment)
                is_sound = target.is_file() and (not anchor or anchor in read(target).anchors)
            if not is_sound:
                faults.append(f"{path.relative_to(site)}: {link}")
    assert faults == []


def test_the_home_page_leads_to_every_page(site):
    pages = {page.relative_to(ROOT).with_suffix(".html").as_posix() for page in ROOT.glob("docs/**/*.md")}
    assert pages - read(site / "index.html").links == set()


def test_a_file_outside_the_manual_is_a_download(site):
    [download] = site.glob("_downloads/*/checker.py")
    assert download.read_bytes() == (ROOT / "hdsolve" / "certificates" / "checker.py").read_bytes()
