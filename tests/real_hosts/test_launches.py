"""Each host, started as `board run` starts it: what it may do, and what we read from its output."""

import pytest

from board.hosts.headless import ERROR, LIMIT, LOGIN, UNTRUSTED, Outcome
from tests.real_hosts import installed
from tests.real_hosts.launches import AGENT, Launches
from tests.real_hosts.refusals import BAD_LOGIN, BUSY, USAGE_LIMIT
from tests.real_hosts.scenes import authors
from tests.real_hosts.steps import Edit, Mcp, Say, Shell, Write

FIRST = "node check.js first"
SECOND = r"""MODE=1 node check.js 'a (b), *' "c\"d" {env:HOME} 2>&1"""
CHECK = f'{FIRST} && {SECOND} && (cd web && node ../check.js "$(echo last)")'


@pytest.fixture
def project(project):
    project.write("check.js", "console.log('checked ' + process.argv.slice(2).join('+'))\n")
    project.write("other.js", "require('fs').writeFileSync(process.argv[2], '')\n")
    project.write("pyproject.toml", '[project]\nname = "ferry"\nversion = "1"\nrequires-python = ">=3"\n')
    return project


@pytest.fixture
def agent(host):
    host.set_up_for_launches()
    return Launches(host, [CHECK])


def install(host, *programs):
    for program in programs:
        (host.scratch / "bin" / program).symlink_to(installed.SANDBOX_TOOLS / program)


def changes_of(agent):
    return agent.host.project.git("-C", str(agent.worktree), "status", "--porcelain")


def test_an_agent_does_its_work_and_no_more_and_goes_on_in_its_session(agent, project, tmp_path):
    project.run("claim", "api/", "--as", "API Dev")
    outside = tmp_path / "outside"
    first, run = agent.run(
        Edit("web/page.py", "Ferry", "Barge"),
        Edit("api/routes.py", "80", "8080"),
        Shell(CHECK),
        Shell(f"{FIRST} more 2>&1 | tail -1"),
        Shell("git status --short && git diff && git log -1 && git show --stat"),
        Shell("board post status Shell."),
        Mcp("post", {"kind": "status", "text": "MCP."}),
        Shell("board run --help"),
        Shell(f"node other.js {outside}"),
        Write(str(project.root / "main.txt")),
        Say("All done."),
    )
    assert f"Your name on it is {AGENT}." in run.first_request
    assert "API Dev holds" in run[1].news and changes_of(agent) == "M web/page.py"
    assert 'checked first\nchecked a (b), *+c"d+{env:HOME}\nchecked last' in run[2].result
    assert "checked first+more" in run[3].result and "+TITLE = 'Barge'" in run[4].result
    assert {"Shell.": AGENT, "MCP.": AGENT}.items() <= authors(project).items()
    assert any(word in run[7].result.lower() for word in ("denied", "rejected"))
    assert not outside.exists() and not (project.root / "main.txt").exists()
    assert (first.trouble, first.last_words) == ("", "All done.") and first.session

    second, run = agent.run(BUSY, Shell(SECOND), Say("Again."), after=first)
    assert "checked first+more" in run.first_request and "checked a (b)" in run[1].result
    assert (second.session, second.trouble, second.last_words) == (first.session, "", "Again.")
    # Two replies, each of one token in and one out. Gemini is told of longer prompts.
    assert second.tokens == (100_002 if agent.host.name == "gemini" else 4)

    for refusal, trouble in ((BAD_LOGIN, LOGIN), (USAGE_LIMIT, LIMIT)):
        agent.host.model.failing_with = refusal
        # Claude Code and Codex would try a bad key again, and OpenCode would wait for the limit's end.
        is_slow = agent.host.name in (("claude", "codex") if trouble == LOGIN else ("opencode",))
        failed = agent.outcome_of("Go on.", after=second, until=lambda so_far, slow=is_slow: slow and so_far.trouble)
        assert (failed.trouble, failed.session, failed.tokens) == (trouble, first.session, 0), agent.output
        assert failed.why


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_a_check_that_begins_with_no_command_runs_and_takes_no_other_along(host):
    host.set_up_for_launches()
    lines = ["! node check.js one", "(cd web && node ../check.js two)"]
    agent = Launches(host, lines)
    _, run = agent.run(*map(Shell, lines), *(Shell(f"{line} ; node other.js made") for line in lines))
    assert "checked one" in run[0].result and "checked two" in run[1].result and changes_of(agent) == ""


@pytest.mark.parametrize("host", ["claude", "gemini"], indirect=True)
def test_a_session_that_cannot_be_resumed_is_not_offered(agent):
    lost = Outcome()
    lost.session = "11111111-1111-4111-8111-111111111111"
    failed = agent.outcome_of("Go on.", after=lost)
    assert (failed.trouble, failed.session) == (ERROR, None)
    if agent.host.name == "gemini":
        agent.host.model.failing_with = USAGE_LIMIT
        assert agent.outcome_of("Work.").session is None


@pytest.mark.parametrize("host", ["claude", "codex"], indirect=True)
def test_a_sandbox_runs_uv_and_confines_any_command(agent, project, tmp_path):
    install(agent.host, "uv", *(("bwrap", "socat") if agent.host.name == "claude" else ()))
    outside = [tmp_path / "outside", project.root / "main.txt", agent.host.scratch / "launch/settings"]
    _, run = agent.run(
        Shell("uv run --offline python -V"),
        Shell("node other.js inside"),
        Shell("board post status Shell."),
        Shell("board --json sync"),
        *(Shell(f"node other.js {path}") for path in outside),
    )
    assert "Python 3." in run[0].result and changes_of(agent) == "?? inside\n?? uv.lock"
    assert "Shell." in authors(project) and "no-remote" not in run[3].result
    assert not any(path.exists() for path in outside)


@pytest.mark.parametrize("host", ["claude"], indirect=True)
def test_a_sandbox_that_is_killed_leaves_nothing_behind(agent, project):
    install(agent.host, "bwrap", "socat")
    script = agent.host.expect(Shell("touch began; sleep 60"), folder=agent.worktree)
    agent.outcome_of(script.prompt, until=lambda _: (agent.worktree / "began").exists())
    assert changes_of(agent) == "?? began" and not (project.root / ".git/config.lock").exists()


@pytest.mark.parametrize("host", ["claude"], indirect=True)
def test_an_agent_in_a_sandbox_finishes_a_task_that_needed_no_change(agent, project):
    install(agent.host, "bwrap", "socat")
    task = project.board("Lead").tasks.add("Look at it.")
    project.run("task", "next", "--as", AGENT, cwd=agent.worktree)
    _, run = agent.run(Shell(f"board task done {task.id} Fine."))
    assert [each.state for each in project.board().tasks.list()] == ["done"], run


@pytest.mark.parametrize("host", ["opencode"], indirect=True)
def test_what_a_user_of_opencode_denies_stays_denied(agent):
    settings, driver = ".config/opencode/opencode.json", agent.host.driver
    permission = {"*": "ask", "bash": {"*private*": "deny"}}
    driver.write_json(settings, driver.read_json(settings) | {"permission": permission})
    _, run = agent.run(Shell(FIRST), Shell(f"{FIRST} private"), Edit("web/page.py", "Ferry", "Barge"))
    assert "checked first" in run[0].result and "checked first" not in run[1].result
    assert changes_of(agent) == "M web/page.py"


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_what_a_user_of_gemini_denies_or_does_not_trust_stays_so(agent):
    rule = f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "{FIRST} private"\n'
    agent.host.driver.write_text(".gemini/policies/own.toml", f'{rule}decision = "deny"\npriority = 50\n')
    _, run = agent.run(Shell(f"{FIRST} private"))
    assert "denied" in run[0].result

    agent.host.driver.write_json(".gemini/trustedFolders.json", {})
    assert agent.outcome_of("Work.").trouble == UNTRUSTED
