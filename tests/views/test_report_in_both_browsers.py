"""What a reader does with the report, in Chromium and Firefox, on a desktop and on a phone."""

import itertools
import json
import re

import pytest
from playwright.sync_api import sync_playwright

from board.actions.team.report import make_report
from board.views.report.page import report_page
from tests.support import eventually
from tests.views.browsers import CHROMIUM, CHROMIUM_FLAGS, FIREFOX, ChromiumTab, firefox_tab

pytestmark = pytest.mark.slow

WIDTHS = {"desktop": 1200, "phone": 360}


@pytest.fixture
def story(project, clock):
    """The report's address, and some of its posts."""
    project.settings("rate_limit = 0")
    ana, ben, cy, dee = (project.board(name, clock) for name in ("Ana", "Ben", "Cy", "Dee"))
    floats = ana.post("decision", "Fares are floats.")
    ana.claim(["api/one.py", "api/two.py"], ttl="2h")
    clock.advance(minutes=16)
    ana.release("api/one.py", to="Ben")
    clock.advance(minutes=38)
    ana.release("api/two.py", to="Cy")
    ben.release(), cy.release()
    dee.claim("api/")
    clock.advance(minutes=5)
    for number in range(120):
        last = ben.post("status", f"Step {number}.")
    ana.post("decision", "Fares are cents.", re=floats.id)
    wide = "| " + " | ".join(["column"] * 20) + " |\n" + "|---" * 20 + "|"
    asked = cy.post("question", f"# Plan\n- **one**\n- two\n\n{wide}\n\n```diff\n-old\n+new\n```\n@human, which?")
    page = project.write("report.html", report_page(make_report(project.context(clock=clock))))
    return page.as_uri(), {"last": last.id, "asked": asked.id}


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    if not {"chromium": CHROMIUM, "firefox": FIREFOX}[request.param]:
        pytest.skip(f"needs {request.param} on PATH")
    if request.param == "firefox":
        with firefox_tab(tmp_path_factory.mktemp("profile")) as opened:
            yield opened
        return
    with sync_playwright() as playwright:
        yield ChromiumTab(playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS).new_page())


class Reader:
    _visits = itertools.count()

    def __init__(self, tab, address):
        self.tab, self.address = tab, f"{address}?{next(self._visits)}"
        tab.go(self.address)
        # Firefox may take a write to the last page's history for the end of this navigation.
        eventually(lambda: tab.value_of("document.readyState == 'complete' && location.href") == self.address)

    def each(self, selector, expression="each.innerText"):
        """For the elements that are shown."""
        shown = f"[...document.querySelectorAll({json.dumps(selector)})].filter((each) => each.checkVisibility())"
        return self.tab.value_of(f"{shown}.map((each) => {expression})")

    def click(self, selector):
        self.tab.value_of(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        box = self.each(selector, "each.getBoundingClientRect().toJSON()")[0]
        self.tab.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def filter_by(self, text):
        self.click("[name=text]")
        self.tab.type(text)

    def sees(self, selector):
        return any(0 <= top < 700 for top in self.each(selector, "each.getBoundingClientRect().top"))


def commands_posts_and_markdown_fit(reader, ids):
    assert reader.each("#needs .command code", "each.textContent") == [f"board reply {ids['asked']} TEXT --as human"]
    reader.click("#needs summary")
    assert reader.each("#needs li strong") == ["one"] and reader.each(".text :is(h1, h2, h3)") == []
    assert len(set(reader.each("#needs :is(pre, .t-gi, .t-gd)", "getComputedStyle(each).color"))) == 3
    assert reader.tab.value_of("document.documentElement.scrollWidth <= innerWidth")
    reader.click(".copy")
    assert reader.tab.value_of("getSelection().toString()") == f"board reply {ids['asked']} TEXT --as human"


def a_file_has_its_own_history(reader, ids):
    reader.filter_by("api/one.py")
    history = [re.sub(r" \w{8}$", "", row) for row in reader.each("#files article:last-of-type li")]
    assert history == [
        "Ana Mar 02 10:00 to 10:16, handed over to Ben",
        "Ben Mar 02 10:16 to 10:46, lapsed",
        "Dee since Mar 02 10:54, as api/, still held",
    ]
    assert reader.each("a.bar:not(.miss)", "each.title") == [
        "Ana: api/one.py (16m from Mar 02 10:00, handed over to Ben)",
        "Ben: api/one.py (from Ana, 30m from Mar 02 10:16, lapsed)",
        "Dee: api/ (5m from Mar 02 10:54, still held)",
    ]


def a_folder_claim_is_found_by_a_file_that_nobody_named(reader, ids):
    reader.filter_by("api/three.py")
    assert reader.each("#files article > code") == reader.each("a.bar:not(.miss)") == ["api/"]


def a_superseded_decision_leads_to_its_successor(reader, ids):
    reader.filter_by("floats")
    assert reader.each("section", "each.id") == ["decisions", "threads"] and reader.sees("#decisions .in-force")
    assert reader.each(".post:not(.past, .miss) .text") == ["Fares are cents."] * 2
    reader.tab.type("z")
    assert reader.each("main > *") == ["Nothing matches the filter."]


def a_link_outlasts_a_reload_a_filter_and_going_back(reader, ids):
    post = f"#p-{ids['last']}"
    assert reader.each(post) == []
    reader.filter_by("floats")
    eventually(lambda: reader.tab.value_of("history.state.text") == "floats")
    reader.tab.go(reader.address + post)
    eventually(lambda: reader.sees(f"{post}.target"))
    assert reader.each("[name=text]", "each.value") == [""]
    reader.tab.reload()
    eventually(lambda: reader.sees(f"{post}.target"))
    reader.tab.value_of("history.back()")
    eventually(lambda: reader.each("[name=text]", "each.value") == ["floats"])
    assert len(reader.each("#threads article")) == 1


def a_long_list_is_shown_in_parts(reader, ids):
    assert len(reader.each("#threads article")) == 50
    reader.click("#threads .more")
    assert len(reader.each("#threads article")) == 100
    reader.click("#needs a.id")
    eventually(lambda: reader.sees(f"#p-{ids['asked']}.target"))


def going_back_keeps_the_list_and_the_place(reader, ids):
    reader.click("#threads .more")
    link = "#threads article:nth-of-type(90) a.id"
    reader.tab.value_of(f"document.querySelector('{link}').scrollIntoView({{block: 'center'}})")
    [place] = reader.each(link, "each.getBoundingClientRect().top")
    reader.click(link)
    eventually(lambda: reader.sees(".target"))
    reader.tab.go(f"{reader.address}#p-{ids['asked']}")
    eventually(lambda: reader.sees(f"#p-{ids['asked']}.target"))
    reader.tab.value_of("history.go(-2)")
    eventually(lambda: reader.each(link, "each.getBoundingClientRect().top") == [pytest.approx(place, abs=1)])
    reader.tab.reload()
    assert reader.each(link, "each.getBoundingClientRect().top") == [pytest.approx(place, abs=1)]


# One test for each browser, since starting one takes longer than all of these.
def test_the_report_is_read(tab, story):
    address, ids = story
    for width in WIDTHS.values():
        tab.resize(width, 700)
        commands_posts_and_markdown_fit(Reader(tab, address), ids)
        a_file_has_its_own_history(Reader(tab, address), ids)
        a_folder_claim_is_found_by_a_file_that_nobody_named(Reader(tab, address), ids)
        a_superseded_decision_leads_to_its_successor(Reader(tab, address), ids)
        a_link_outlasts_a_reload_a_filter_and_going_back(Reader(tab, address), ids)
        a_long_list_is_shown_in_parts(Reader(tab, address), ids)
        going_back_keeps_the_list_and_the_place(Reader(tab, address), ids)
    assert tab.errors == []
