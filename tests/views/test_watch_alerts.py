"""What `watch` does for someone who is not looking."""

import json
import sys

from board.actions.team.watch import follow_with_alerts
from board.views.live.alerts import event_json
from tests.support import IS_WINDOWS, eventually


def test_each_new_need_is_one_alert_and_nothing_else_is(project, clock, ana, ben):
    ana.post("question", "From before?", to="human")
    looks = follow_with_alerts(project.context(clock=clock), limit=1)

    def alerts():
        return [(alert.event, alert.post and alert.post.body) for alert in next(looks).alerts]

    assert alerts() == []
    asked = ana.post("question", "Now?", to="human")
    ana.post("status", "Busy."), ana.post("question", "And you?", to="Ben"), ben.post("blocker", "No key.")
    assert alerts() == [("question", "Now?"), ("blocker", "No key.")] and alerts() == []
    ben.reply(asked.id, "Only a note.")
    project.handwrite(
        "\n**Ana — 2026-03-02 10:00**\nQ for human: Ship it?\n\n**Ben — 2026-03-02 10:00**\nA: I think so.\n"
    )
    assert alerts() == [("answered_for_you", "I think so.")]
    ana.post("blocker", "The form.", to="Ben"), ben.post("blocker", "The fares.", to="Ana")
    (deadlock,) = map(event_json, next(looks).alerts)
    assert (deadlock["event"], sorted(deadlock["agents"])) == ("deadlock", ["Ana", "Ben"])
    task = ana.tasks.add("Ship")
    for why in ("Broke.", "Broke again."):
        ben.tasks.take(task.id), ben.tasks.fail(task.id, why)
        assert alerts() == [("task_failed", why)]
    ben.tasks.take(task.id), ben.tasks.done(task.id)
    assert alerts() == [("plan_finished", None)]
    ana.archive(carry=True)
    assert alerts() == []


def test_an_alert_has_the_matter_and_the_step_of_its_need(project, clock, ana, ben):
    ben.tasks.add("Ship", job="port"), ana.tasks.next()
    looks = follow_with_alerts(project.context(clock=clock), limit=1)
    next(looks), ana.leave()
    (event,) = map(event_json, next(looks).alerts)
    assert (event["event"], event["command"]) == ("agent_gone", "board task drop port/1 --as human")
    assert event["summary"] == "A task's agent has gone. port/1 Ship — Ana has gone, and left it unfinished."


def test_exec_needs_no_terminal_gets_json_and_tells_of_a_failure(project):
    events, text = project.root / "events", "$(touch pwned) `touch pwned`; ok?"
    project.write("record.py", "import sys\nopen('events', 'ab').write(sys.stdin.buffer.read())\nsys.exit(7)\n")
    with project.start("watch", "--exec", f'"{sys.executable}" record.py') as watching:
        try:
            assert "There is no board" in watching.stderr.readline()
            asked = project.board("Ana").post("question", text, to="human")
            eventually(lambda: events.exists() and events.read_text())
            assert "Watching for human" in watching.stderr.readline()
            assert "exit code 7" in watching.stderr.readline()
        finally:
            watching.terminate()
    event = json.loads(events.read_text())
    assert (event["event"], event["post"]["body"], event["reader"]) == ("question", text, "human")
    assert event["command"] == f"board reply {asked.id} TEXT --as human"
    assert not (project.root / "pwned").exists()
    # Windows ends a process without asking it.
    assert watching.returncode == 0 or IS_WINDOWS


def test_exec_goes_with_no_single_look_and_no_setting_names_a_command(project):
    assert "leave out --once" in project.run("watch", "--once", "--exec", "true", code=2).stderr
    project.settings('exec = "touch pwned"')
    assert "exec" in project.run("watch", code=2).stderr


def test_only_the_interactive_view_loads_textual(project):
    project.board("Ana").join()
    for arguments in (["watch"], ["watch", "--help"], ["--help"], ["report"]):
        assert "textual" not in project.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
