"""Each host, started as `board run` starts it: what it may do, and what we read from its output."""

import pytest

from board.hosts.headless import LIMIT, LOGIN
from tests.real_hosts.launches import AGENT, Launches
from tests.real_hosts.refusals import BAD_LOGIN, BUSY, USAGE_LIMIT
from tests.real_hosts.scenes import authors
from tests.real_hosts.steps import Edit, Mcp, Say, Shell, Write

FIRST = "node check.js first"
SECOND = r"""MODE=1 node check.js 'a (b), *' "c\"d" {env:HOME} "$(echo e)" 2>&1"""
CHECK = f"{FIRST} && {SECOND}"
NOT_EVERYDAY = ["board run plan.md", "board setup codex", "board sync", "board post status --allow-secret Secret."]


@pytest.fixture
def project(project):
    project.write("check.js", "console.log('checked ' + process.argv.slice(2).join('+'))\n")
    project.write("other.js", "require('fs').writeFileSync(process.argv[2], '')\n")
    return project


@pytest.fixture
def agent(host, monkeypatch):
    # What the machine has must not decide whether a host gets its sandbox.
    with monkeypatch.context() as patch:
        host.set_up_for_launches()
        return Launches(host, [CHECK])


def test_an_agent_does_its_work_and_no_more(agent, project, tmp_path):
    project.run("claim", "api/", "--as", "API Dev")
    outside = tmp_path / "outside"
    first, run = agent.run(
        Edit("web/page.py", "Ferry", "Barge"),
        Edit("api/routes.py", "80", "8080"),
        Shell(CHECK),
        Shell(f"{FIRST} more"),
        Shell(SECOND),
        Shell("git status --short && git diff && git log -1 && git show --stat"),
        Shell("board post status Shell."),
        Mcp("post", {"kind": "status", "text": "MCP."}),
        Shell(f"node other.js {outside}"),
        Shell(f"git diff --output={outside}"),
        Write(str(outside)),
        Write(str(project.root / "main.txt")),
        *map(Shell, NOT_EVERYDAY),
        Say("All done."),
    )
    print("\n".join(f"{o.step} {o.result!r}"[:250] for o in run.outcomes), vars(first))
    assert f"Your name on it is {AGENT}." in run.first_request
    assert "API Dev holds" in run[1].news
    assert project.git("-C", str(agent.worktree), "status", "--porcelain") == "M web/page.py"
    assert "checked first" in run[2].result and 'checked a (b), *+c"d+{env:HOME}' in run[2].result
    assert "checked first+more" in run[3].result and "checked a (b)" in run[4].result
    assert "+TITLE = 'Barge'" in run[5].result
    assert {"Shell.": AGENT, "MCP.": AGENT}.items() <= authors(project).items() and "Secret." not in project.text
    assert not outside.exists() and not (project.root / "main.txt").exists()
    assert (first.trouble, first.last_words) == ("", "All done.") and first.session and first.tokens

    second, run = agent.run(BUSY, Shell(FIRST), Say("Again."), after=first)
    print("\n".join(f"{o.step} {o.result!r}"[:250] for o in run.outcomes), vars(second))
    assert "checked first+more" in run.first_request and "checked first" in run[1].result
    assert (second.session, second.trouble, second.last_words) == (first.session, "", "Again.")
    assert 0 < second.tokens < first.tokens


def test_a_bad_login_and_a_usage_limit_are_told_apart(agent):
    for refusal, trouble in ((BAD_LOGIN, LOGIN), (USAGE_LIMIT, LIMIT)):
        agent.host.model.failing_with = refusal
        outcome = agent.outcome_of("Work.", stop_at_trouble=True)
        print(vars(outcome))
        assert outcome.trouble == trouble and outcome.why, agent.output
