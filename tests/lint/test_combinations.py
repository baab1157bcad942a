"""Accidents that take several steps: handwritten ids that move, archives on branches, formatters that wrap."""

import mdformat
import pytest

from board import Unfinished

HEADER = "**Hu — 2026-03-02**"


def write_under(project, section, text):
    project.write(project.file, project.text.replace(f"## {section}\n", f"## {section}\n\n{text}\n"))


def state(project):
    status = project.board().status()
    return [post.id for post in status.questions], [(claim.holder, *claim.paths) for claim in status.claims]


@pytest.mark.parametrize("change", ["the same header above", "a mended time"])
def test_an_answered_handwritten_question_keeps_its_id(project, tmp_path, change):
    ana = project.board("Ana")
    ana.init()
    write_under(project, "Questions", f"{HEADER}\nQ: Why?")
    asked = ana.reply(ana.status().questions[0].id, "Because.").re
    if change == "a mended time":
        project.write(project.file, project.text.replace(HEADER, "**Hu — 2026-03-02 10:00**"))
    else:
        write_under(project, "Status Updates", f"{HEADER}\nWorking.")
    assert state(project) == ([], [])
    ana.post("status", "Next.")
    fresh = project.copy_of_file(tmp_path / "fresh")
    assert state(fresh) == ([], [])
    assert fresh.board().read(asked).posts[0].body == "Why?"
    assert fresh.board().lint().ok


def test_a_redaction_spares_other_posts_with_the_same_header(project):
    ana = project.board("Ana")
    ana.init()
    write_under(project, "Questions", f"{HEADER}\nDecision: morning")
    ana.init(fresh=True)
    write_under(project, "Questions", f"{HEADER}\nDecision: the key is sk-12345678")
    ana.redact(ana.read().posts[0].id, "a key")
    write_under(project, "Status Updates", f"{HEADER}\nevening")
    ana.post("status", "Next.")
    ana.lint(fix=True)
    bodies = {post.body for post in ana.read(archived=True).posts}
    assert bodies == {"morning", "(redacted)", "a key", "evening", "Next."}
    assert ana.lint().ok
    (archive,) = project.root.glob(".agent/archive/*.md")
    assert "morning" in project.run("report", str(archive), "--output", "-").stdout


def test_redacting_a_claim_leaves_its_reason_and_key_nowhere(project):
    ana = project.board("Ana")
    first = ana.claim("a.py", "sk-1", key="sk-1")
    ana.claim("a.py")
    ana.redact(first.id, "a key")
    assert [path for path in project.file.parent.iterdir() if b"sk-1" in path.read_bytes()] == []


def test_an_archive_on_another_branch_takes_no_post_from_this_one(project):
    ana = project.board("Ana")
    ana.init(track=True)
    ana.post("decision", "Cents.")
    project.commit()
    project.git("checkout", "-q", "-b", "other")
    ana.archive()
    project.commit()
    project.git("checkout", "-q", "main")
    ana.post("status", "Next.")
    assert [post.body for post in ana.read().posts] == ["Cents.", "Next."]
    assert ana.lint(against="HEAD").ok


def test_an_edited_post_is_reported_and_not_frozen_into_an_archive(project):
    ana = project.board("Ana")
    ana.post("status", "Port 80.")
    project.write(project.file, project.text.replace("Port 80", "Port 81"))
    with pytest.raises(Unfinished, match="lint --fix"):
        ana.archive()
    assert "were edited" in project.notices[0]
    ana.lint(fix=True)
    assert "Port 80." in ana.archive().read_text(encoding="utf-8")


@pytest.mark.parametrize("width", [20, 40, 80, "no"])
def test_a_formatter_that_wraps_lines_changes_no_state(project, tmp_path, width):
    web = project.board("Frontend Dev")
    api = project.board("Backend Dev")
    api.reply(web.post("question", "Which port does the service use?", to="Backend Dev").id, "Port 8080, as before.")
    web.post("question", "And the host?\n\n- here\n- there", to=["Backend Dev", "The Test Team"])
    api.claim(["api/routes/fares.py", "api/routes/crossings.py", "api/a b.py"], "for the fares endpoint")
    before = state(project)
    posts = [(post.id, post.kind, post.to, post.body) for post in web.read().posts]
    project.write(project.file, mdformat.text(project.text, options={"wrap": width}))
    assert state(project) == state(project.copy_of_file(tmp_path / "fresh")) == before
    assert web.lint(fix=True).ok
    assert [(post.id, post.kind, post.to, post.body) for post in web.read().posts] == posts


def test_a_post_written_into_the_summary_takes_none_of_its_lines(project):
    ana = project.board("Ana")
    ana.post("question", "Why?")
    project.write(project.file, project.text.replace("\n- ❓", f"\n{HEADER}\nDecision: handwritten\n\n- ❓"))
    ana.post("status", "Next.")
    assert [post.body for post in ana.read().posts] == ["Why?", "handwritten", "Next."]
    assert project.text.count("❓") == 1
