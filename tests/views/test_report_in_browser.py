import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from board.actions.team.report import make_report
from board.views.report.page import report_page
from tests.views.browsers import CHROMIUM, CHROMIUM_FLAGS

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium or Chrome on PATH")]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


@pytest.fixture
def opened(browser, project, clock):
    """Opens the project's report. Any error in the page, or refusal by its policy, fails the test."""
    complaints = []

    def open_page(**options):
        path = project.write("report.html", report_page(make_report(project.context(clock=clock))))
        page = browser.new_page(**options)
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(path.as_uri())
        return page

    open_page.complaints = complaints
    yield open_page
    for context in browser.contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def job(project, clock):
    api, web, manager = (project.board(name, clock) for name in ("API Dev", "Web Dev", "Manager"))
    floats = manager.post("decision", "Fares are floats.")
    api.claim("api/routes.py")
    clock.advance(minutes=5)
    asked = web.post("question", "Which error for sold out?", to="API Dev")
    clock.advance(minutes=5)
    api.reply(asked.id, "409, with `sold_out`.")
    api.release()
    manager.post("decision", "Fares are cents.", re=floats.id)
    web.post("question", "Do children travel free?", to="human")
    clock.advance(minutes=10)


@pytest.fixture
def server():
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listening.server_port}", requests
        listening.shutdown()


def test_the_page_has_open_items_decisions_threads_and_a_timeline_to_scale(job, opened):
    page = opened()
    expect(page.locator("#needs article")).to_contain_text(["Do children travel free?"])
    expect(page.locator("#needs")).not_to_contain_text("sold out")
    expect(page.locator("#decisions article")).to_contain_text(["superseded by", "in force"])
    thread = page.locator("#threads article", has_text="sold out")
    expect(thread.locator(".post")).to_contain_text(["answered by API Dev", "409, with sold_out."])
    expect(page.locator(".lane .name")).to_have_text(["Manager", "API Dev", "Web Dev"])
    claim, wait = page.locator("a.bar.claim").bounding_box(), page.locator("a.bar.answered").bounding_box()
    assert wait["width"] == pytest.approx(claim["width"] / 2, abs=1)
    assert wait["x"] + wait["width"] == pytest.approx(claim["x"] + claim["width"], abs=1)
    page.get_by_role("button", name="4×").click()
    assert page.locator("a.bar.claim").bounding_box()["width"] == pytest.approx(4 * claim["width"], abs=2)


def test_filters_narrow_every_part_and_a_link_reaches_a_hidden_post(job, opened):
    page = opened()
    threads = page.locator("#threads article:visible")
    page.get_by_label("Agent", exact=True).select_option(label="API Dev")
    expect(threads).to_contain_text(["api/routes.py", "sold out"])
    expect(threads).to_have_count(2)
    expect(page.locator(".lane .name:visible")).to_have_text(["API Dev"])
    expect(page.locator("#decisions")).to_be_hidden()
    page.get_by_label("Text").fill("SOLD_OUT 409")
    expect(threads).to_have_count(1)
    expect(page.locator("output")).to_have_text("1 of 7 posts")

    page.locator("a.bar.claim").click()
    expect(page.locator(".story")).to_contain_text("API Dev: api/routes.py (10m from Mar 02 10:00, released)")
    page.get_by_role("link", name="Go to the post").click()
    expect(page.locator(".post.target")).to_be_in_viewport()
    expect(threads).to_have_count(4)
    page.get_by_label("Kind").select_option("decision")
    expect(threads).to_have_count(1)


def test_posts_stay_text_and_nothing_is_fetched(project, clock, opened, server):
    url, requests = server
    texts = [
        f'<img src="{url}/a.png" onerror="document.title=1"> <script>document.title=2</script>',
        f"![b]({url}/b.png) [c](javascript:document.title=3) <{url}/d>",
        f'"><link rel="stylesheet" href="{url}/e.css"> {{{{ 7 * 7 }}}} src/*.py and __init__.py, C:\\dir\\*',
    ]
    board = project.board('Dev " onclick="x', clock)
    board.init(f"</title><img src={url}/f.png>")
    for text in texts:
        board.post("question", text)
    board.post("status", f"Log:\n```\n</pre><img src={url}/g.png>\n```")
    board.claim('"><img src=h.png>.py')
    project.handwrite(f"\n**<img src=i.png> — <b>1:00**\nQ: typed <iframe src={url}/j></iframe>\n")
    page = opened()
    expect(page.locator("#threads .text")).to_contain_text(
        [texts[0], f"!b [c](javascript:document.title=3) {url}/d", texts[2]]
    )
    expect(page.locator("#threads pre")).to_have_text(f"</pre><img src={url}/g.png>")
    assert (
        page.locator(
            "img, iframe, [onclick], [onerror], a:not([href^='#'], [href^=http]), link[rel=stylesheet]"
        ).count()
        == 0
    )
    assert page.locator("script").count() == 1

    # Even an image that got into the page would not load.
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate("url => new Promise(done => Object.assign(new Image(), {onerror: done, src: url}))", url)
    opened.complaints.pop()
    assert requests == []


def test_a_phone_never_scrolls_sideways_and_follows_the_dark_setting(project, clock, job, opened):
    board = project.board("An agent with a name that goes on and on", clock)
    board.post("question", "x" * 300 + "\n```\n" + "wide " * 100 + "\n```")
    board.claim("deep/" * 40 + "file.py")
    page = opened(viewport={"width": 360, "height": 740}, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    lightness = "name => +getComputedStyle(document.body)[name].match(/\\d+/)[0]"
    assert page.evaluate(lightness, "backgroundColor") > 200 > 60 > page.evaluate(lightness, "color")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(lightness, "color") > 200 > 60 > page.evaluate(lightness, "backgroundColor")


def test_the_page_reads_without_scripts(job, opened):
    page = opened(java_script_enabled=False)
    assert page.locator("#threads .post:visible").count() == 7
    assert not page.locator("#filter").is_visible()


def test_a_request_that_was_passed_on_shows_its_payload_and_who_did_it(project, clock, opened):
    project.write(".agent/schemas/review.v1.json", '{"type": "object"}')
    manager, api, web = (project.board(name, clock) for name in ("Manager", "API Dev", "Web Dev"))
    request = manager.send("request", "Review it", to="API Dev", type="review", payload={"file": "<b>fares.py"})
    api.claim("fares.py")
    clock.advance(minutes=5)
    api.send("handoff", "Yours now", to="Web Dev", re=request.id, paths="fares.py")
    clock.advance(minutes=5)
    web.send("result", "Looks right", re=request.id, verdict="ALL PASSING")
    page = opened()
    first = page.locator(f"#p-{request.id}")
    expect(first).to_contain_text("done by Web Dev")
    expect(first).to_contain_text("type: review.v1")
    first.get_by_text("Payload").click()
    expect(first.get_by_text('{"file": "<b>fares.py"}')).to_be_visible()
    expect(page.locator("#threads")).to_contain_text("verdict: ALL PASSING")
    assert "handed over to Web Dev" in page.locator("a.bar.handed-over").get_attribute("title")


@pytest.mark.parametrize("width", [1200, 360])
def test_a_long_question_a_failure_and_a_task_share_the_first_screen(project, clock, opened, width):
    ana = project.board("Ana", clock)
    plan = "1. Step\n" + "".join(f"{n}. Step (after {n - 1 if n > 140 else 1})\n" for n in range(2, 211))
    ana.tasks.add_plan(plan, job="port")
    ana.tasks.done(ana.tasks.take("port/1").id)
    ana.tasks.fail(ana.tasks.take("port/140").id, "No libfoo here.")
    ana.tasks.add("Sign the contract", to="human")
    ana.post("question", "Some background.\n" * 24 + "Cents or euros?", to="human")
    page = opened(viewport={"width": width, "height": 700})
    needs = page.locator("#needs article")
    expect(needs).to_contain_text(["Cents or euros?", "No libfoo here. 141, 142, 143 and 67 more", "Sign the"])
    expect(needs.last).to_be_in_viewport(ratio=0.98)
    expect(page.locator("#plan .is-failed")).to_contain_text("No libfoo here.")
    page.get_by_role("button", name="Show the whole plan").click()
    expect(page.locator("#plan article")).to_have_count(200)
    assert page.evaluate("document.documentElement.scrollWidth") == width

    page.mouse.wheel(0, 3000)
    page.get_by_label("Text").fill("failed")
    expect(needs).to_be_in_viewport(ratio=0.98)
    expect(page.locator("#plan .id").first).to_have_text("140")
    expect(page.locator("#plan article").nth(5)).to_contain_text("behind 140 (failed)")


def test_what_is_asked_for_comes_into_view_among_many_agents(project, clock, opened):
    project.settings("rate_limit = 0")
    for number in range(20):
        project.board(f"Agent {number}", clock).claim(f"{number}.py")
        clock.advance(minutes=1)
    ana = project.board("Ana", clock)
    asked = ana.post("question", "Port?", to="Agent 1")
    for number in range(20):
        ana.reply(asked.id, f"Try {8000 + number}.")
    page = opened(viewport={"width": 1200, "height": 600})
    page.locator("a.bar").first.click()
    expect(page.locator(".story")).to_be_in_viewport(ratio=0.9)
    page.get_by_label("Text").fill("Try 8019")
    expect(page.get_by_text("Try 8019.")).to_be_in_viewport()


def test_the_chosen_agent_stays_when_the_report_is_made_anew(project, clock, job, opened):
    page = opened()
    page.get_by_label("Agent", exact=True).select_option(label="Web Dev")
    project.board("Web Dev", clock).archive(carry=True)
    project.board("Zoe", clock).post("status", "New here.")
    opened()
    page.reload()
    expect(page.locator(".lane .name:visible")).to_have_text(["Web Dev"])


def test_a_file_finds_only_the_globs_that_cover_it(project, clock, opened):
    ana = project.board("Ana", clock)
    for path in ("docs/*.md", "lib/**/*.{js,ts}", "a?/b*c*.py"):
        ana.claim(path)
    page = opened()
    for file, found in {
        "docs/x.md": ["docs/*.md"],
        "docs/sub/x.md": [],
        "lib/x.ts": ["lib/**/*.{js,ts}"],
        "lib/a/b/x.js": ["lib/**/*.{js,ts}"],
        "lib/x.py": [],
        "ax/b1c2.py": ["a?/b*c*.py"],
        "axx/b1c2.py": [],
        "ax/b12.py": [],
    }.items():
        page.get_by_label("Text").fill(file)
        expect(page.locator("#open code:visible")).to_have_text(found)
