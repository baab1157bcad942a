"""What the report says of needs and tasks, and that its commands work."""

import html
import re
import shlex

from board.actions.team.report import make_report
from board.views.report.page import report_page


def entries(page, section):
    part = page.partition(f'<section id="{section}"')[2].partition("</section>")[0]
    return [" ".join(words_in(entry).split()) for entry in part.split("<!--entry-->")[1:]]


def words_in(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(?:p|div|summary)>", " ", markup)))


def test_the_page_leads_with_the_needs_and_then_the_plan_in_its_order(project):
    lead, ana = project.board("Lead"), project.board("Ana")
    tasks = lead.tasks.add_plan("1. Parse\n2. Print (after 1)\n3. Ship (after 2)\n4. Tidy", job="fares")
    ana.tasks.done(ana.tasks.take("fares/4").id)
    ana.tasks.fail(ana.tasks.take("fares/1").id, "No 60*60*24 rows.\nHere is the log.")
    ana.reply("fares/1", "Only on Sundays.")
    page = report_page(make_report(project.context()))
    assert re.findall(r'<section id="(\w+)"', page)[:2] == ["needs", "plan"]
    [need] = entries(page, "needs")
    assert need.startswith("failed fares/1 Parse Ana failed: No 60*60*24 rows. 2, 3 wait for it.")
    assert "Here is the log. Later: Only on Sundays. board task redo fares/1 WHY --as human" in need
    assert entries(page, "plan") == [
        "✕ 1 Parse failed by Ana: No 60*60*24 rows.",
        "2 Print waiting: after 1 (failed)",
        "3 Ship waiting: after 2, behind 1 (failed)",
        "✓ 4 Tidy done by Ana",
    ]
    assert not [task.id for task in tasks if task.id in words_in(page)]


def test_a_thread_tells_how_its_task_was_changed_and_sent_back(project):
    lead, ana = project.board("Lead"), project.board("Ana")
    lead.tasks.add_plan("1. Parse\n2. Print (after 1)\n3. Tidy", job="fares")
    ana.tasks.done(ana.tasks.take("fares/1").id, "Parsed.")
    lead.tasks.redo("fares/1", "It drops a row.")
    lead.tasks.edit("fares/2", "Print it all", after="3", not_after="1", to="Ben")
    _, first, second, _ = entries(report_page(make_report(project.context())), "threads")
    assert re.search("taken Ana .* result Ana .*sent back since .* sent back Lead → Ana .* It drops a row", first)
    assert "Print it all now also after fares/3 · no longer after fares/1 · now for Ben" in second


def test_the_commands_work_as_pasted_for_a_board_at_another_path(project):
    elsewhere = ("--board", "team notes/board.md")
    project.run("post", "question", "Cents?", "--to", "human", "--as", "Ana", *elsewhere)
    project.run("post", "question", "Port?", "--to", "Web Dev", "--as", "Ana", *elsewhere)
    page = project.run("report", "-o", "-", "--as", "Ana", *elsewhere).stdout
    commands = [words_in(each) for each in re.findall(r'class="command"><code>(.*?)</code>', page)]
    assert len(commands) == 2
    for command in commands:
        project.run(*shlex.split(command.replace("TEXT", "Yes"))[1:])
    assert project.json("status", *elsewhere)["questions"] == []


def test_a_deadlock_is_a_need_with_a_way_out(project):
    ana, ben = project.board("Ana"), project.board("Ben")
    ana.claim("a.py"), ben.claim("b.py")
    ana.post("blocker", "I need b.py.", to="Ben"), ben.post("blocker", "I need a.py.", to="Ana")
    [need] = entries(report_page(make_report(project.context())), "needs")
    assert need.startswith("deadlock Ana → Ben → Ana To break it")
