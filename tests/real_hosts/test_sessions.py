"""What an agent is told and kept from, after `board setup`."""

import shutil
import threading

import pytest

from tests.real_hosts.drivers import HOSTS
from tests.real_hosts.scenes import authors, holders, is_unchanged, name_in, post_to_agent
from tests.real_hosts.steps import Edit, Fail, Mcp, Meanwhile, Read, Say, Shell, Tool, Write
from tests.support import eventually
from tests.sync.network import AUTOMATIC, Network

# The last three send the MCP server's schemas whole.
MOST_ADDED = {"claude": 2500, "codex": 2500, "gemini": 6000, "copilot": 6000, "opencode": 6000}


@pytest.mark.parametrize("host", [*HOSTS, "copilot-gpt"], indirect=True)
def test_briefed_refused_and_released(ready, project):
    project.run("claim", "api/", "-m", "for the fares endpoint", "--as", "API Dev")
    run = ready.run(
        Edit("api/routes.py", "80", "8080"),
        Write("api/new.py"),
        Edit("web/page.py", "Ferry", "Boat"),
        Shell("board claim docs/"),
        Meanwhile(lambda: holders(project)),
    )
    assert "API Dev: api/" in run.first_request
    assert "API Dev" in run[0].news and "for the fares endpoint" in run[0].news
    assert is_unchanged(project, "api") and not is_unchanged(project, "web")
    assert run[4].result["docs/"] == name_in(run.first_request)
    assert "not guarded" not in run.text
    # Not every host waits for its last hook.
    eventually(lambda: holders(project) == {"api/": "API Dev"} and not project.board().status().holds)


def test_posts_arrive_once_in_mid_turn_also_after_a_failure(ready, project):
    failing = [Fail(), Shell("board read zzzz"), Mcp("reply", {"id": "zzzz", "text": "To nothing."})]
    steps = [Read("web/page.py"), Mcp("release"), *failing]
    script = [each for number, step in enumerate(steps) for each in (post_to_agent(project, f"News {number}."), step)]
    run = ready.run(*script)
    for number in range(len(steps)):
        assert run[2 * number + 1].news.count(f"News {number}.") == 1, run
        assert run.text.count(f"News {number}.") == 1
    assert project.board(name_in(run.first_request)).inbox().posts == []


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"], indirect=True)
@pytest.mark.parametrize("kind", ["question", "status"])
def test_a_post_to_the_agent_holds_the_stop(ready, project, kind):
    run = ready.run(post_to_agent(project, "Which port?", kind), Say("Finished."), Say("I cannot say."))
    assert "Which port?" in run[1].news


@pytest.mark.parametrize("host", ["opencode"], indirect=True)
def test_a_question_that_cannot_hold_the_stop_stays_unread(ready, project):
    run = ready.run(post_to_agent(project, "Still new?"), Say("Finished."))
    assert [post.body for post in project.board(name_in(run.first_request)).inbox().posts] == ["Still new?"]


def test_what_a_wait_prints_reaches_the_model_once_even_from_a_log(ready, project):
    def post_during_each_wait():
        for text in ("Printed", "Logged"):
            eventually((project.root / text).exists, seconds=80)
            project.board("Web Dev").post("status", f"{text}.", to="Wren")

    threading.Thread(target=post_during_each_wait, daemon=True).start()
    run = ready.run(
        Shell("board join --as Wren"),
        Shell("(sleep 1; touch Printed) & board wait"),
        Shell("(sleep 1; touch Logged) & board wait > log"),
        allow_all=True,
    )
    assert run[1].news.count("status: Printed.") == run[2].news.count("status: Logged.") == 1


def test_shell_mcp_and_hooks_agree_on_the_name_with_no_prompt(ready, project):
    run = ready.run(
        Shell("board post status 'From the shell.'"),
        Mcp("post", {"kind": "status", "text": "Over MCP."}),
        Shell("board claim api/routes.py"),
        Shell("board join fares --as Wren"),
        post_to_agent(project, "To the former name.", "question"),
        Mcp("post", {"kind": "status", "text": "Renamed, over MCP."}),
        Edit("api/routes.py", "80", "8080"),
        lambda so_far: Shell(f"board reply {so_far[4].result.id} 'Answered.'"),
        Meanwhile(lambda: holders(project)),
    )
    first, wrote = name_in(run.first_request), authors(project)
    assert (wrote["From the shell."], wrote["Over MCP."], wrote["Renamed, over MCP."]) == (first, first, "Wren")
    assert "To the former name." in run[5].news
    assert not is_unchanged(project, "api") and run[8].result == {"api/routes.py": "Wren"}
    assert project.board().status().questions == []


def test_what_is_not_coordination_still_asks(ready, project):
    posted = project.board("Web Dev").post("status", "To be kept.")
    project.write("notes.txt", "From a file.")
    commands = ["board setup git", f"board redact {posted.id} -m why", "board archive"]
    if ready.name != "codex":
        # Codex runs these unasked, as it does every command, inside its sandbox.
        commands += ["board post status --body-file notes.txt", "board post status Elsewhere. --board other.md"]
        commands += ["board status && git init other.md", 'board post status "$(git init other.md)"']
    ready.run(*map(Shell, commands), Shell("board post status 'Allowed; even `so`.'"))
    assert list(authors(project))[:2] == ["To be kept.", "Allowed; even `so`."]
    assert not any((project.root / path).exists() for path in ("other.md", ".agent/archive", ".gitattributes"))


def test_no_allow_leaves_the_prompts(host, project):
    host.board("setup", host.name)
    host.board("setup", host.name, "--no-allow")
    steps = [Shell("board post status 'From the shell.'")]
    if host.name == "codex":
        steps = [Mcp("post", {"kind": "status", "text": "Over MCP."})]
    assert name_in(host.run(*steps).first_request)
    assert authors(project) == {}


def test_a_subfolder_is_guarded_and_nothing_happens_twice(ready, project):
    ready.board("setup", ready.name, "--user")
    project.run("claim", "api/routes.py", "--as", "API Dev")
    for folder, held in (("api", "routes.py"), (".", "api/routes.py")):
        post = Shell(f"board post status 'From {folder}.'")
        if ready.name == "codex":
            # Its sandbox lets a command write only below the folder in which the session began.
            post = Mcp("post", {"kind": "status", "text": f"From {folder}."})
        run = ready.run(Edit(held, "80", "8080"), post_to_agent(project, f"News in {folder}."), post, folder=folder)
        assert is_unchanged(project, "api")
        assert run.first_request.count("Your name on it") == run[0].news.count("stopped this edit") == 1
        assert run.text.count(f"News in {folder}.") == 1
        assert authors(project)[f"From {folder}."] == name_in(run.first_request)


def test_a_subfolder_is_guarded_after_plain_setup(ready, project):
    project.run("claim", "api/routes.py", "--as", "API Dev")
    project.commit()
    run = ready.run(Edit("routes.py", "80", "8080"), folder="api")
    assert "API Dev" in run[0].news
    # Nor has the host rewritten a file of setup's.
    assert is_unchanged(project, ".")


def test_the_users_hooks_are_silent_where_there_is_no_board(host, project):
    host.board("setup", host.name, "--user")
    run = host.run(Edit("api/routes.py", "80", "8080"))
    assert "Your name on it" not in run.text and "board-hook" not in run.output
    assert project.git("status", "--porcelain", "--ignored") == "M api/routes.py"


def test_an_unguarded_session_is_told_so(host, project):
    project.run("init")
    if host.name in ("claude", "gemini"):
        # These have hooks, but do not find them from a subfolder.
        host.board("setup", host.name, "--no-user")
    run = host.run(Shell("board status"), Shell("board doctor"), folder="api", allow_all=True)
    assert "This session is not guarded" in run[0].result and f"board setup {host.name}" in run[0].result
    assert "fault session: This session is not guarded" in run[1].result


def test_a_teammate_without_board_is_not_blocked(ready, project):
    terminal = ready.terminal(board_on_path=False)
    run = terminal.run(Edit("api/routes.py", "80", "8080"), Read("web/page.py"))
    assert not is_unchanged(project, "api")
    assert "not found" not in run.output and "board-hook" not in run.text
    # Copilot shows nothing that a hook says, and OpenCode's note is gone after a moment.
    times = {"copilot": [0], "opencode": [0, 1]}.get(ready.name, [1])
    assert run.output.count("board is not installed") in times, run.output


def test_little_is_added_to_the_first_request(host, project):
    def size(run):
        return len(run.first_request.replace(str(project.root), "/home/ana/code/ferry")) + len(run.tools)

    # With every command allowed, since Gemini offers its shell tool only where some command is.
    before = host.run(allow_all=True)
    for number in range(30):
        others = project.board(f"Agent {number}")
        others.claim(f"src/module_{number}.py", "a reason of the usual length")
        others.post("decision", f"Decision {number}, which also has a sentence or so of explanation.")
        others.post("question", f"Question {number}, for someone else?", to="human")
    host.board("setup", *HOSTS)
    project.commit()
    after = host.run(allow_all=True)

    added = size(after) - size(before)
    print(f"{host.name}: {added} characters")
    assert 0 < added <= MOST_ADDED[host.name]


@pytest.mark.parametrize("host", ["copilot", "copilot-gpt"], indirect=True)
@pytest.mark.parametrize("hosts", [["claude"], ["claude", "copilot"]], ids=" and ".join)
def test_copilot_under_the_hooks_for_claude_code(host, project, hosts):
    host.board("setup", *hosts)
    project.run("claim", "api/routes.py", "--as", "API Dev")
    run = host.run(Edit("api/routes.py", "80", "8080"), post_to_agent(project, "News."), Read("web/page.py"))
    assert is_unchanged(project, "api")
    assert run.first_request.count("Your name on it is copilot-") == run.text.count("News.") == 1


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_gemini_is_refused_a_file_that_it_would_find_by_its_name(ready, project):
    project.run("claim", "api/routes.py", "--as", "API Dev")
    change = {"instruction": "Edit it.", "old_string": "80", "new_string": "8080"}
    run = ready.run(Tool("replace", {"file_path": "routes.py", **change}))
    assert "API Dev" in run[0].news and is_unchanged(project, "api")


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_gemini_keeps_the_users_own_policies(ready, project):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 500\n'
    ready.driver.write_text(".gemini/policies/mine.toml", rule)
    ready.run(Shell("touch denied"), Shell("mkdir allowed"), allow_all=True)
    assert not (project.root / "denied").exists() and (project.root / "allowed").exists()


@pytest.mark.parametrize("host", ["opencode"], indirect=True)
def test_opencode_still_asks_for_other_commands(ready, project):
    settings = ".config/opencode/opencode.json"
    ready.driver.write_json(settings, ready.driver.read_json(settings) | {"permission": {"bash": "ask"}})
    ready.run(Shell("touch unasked"), Shell("board post status Allowed."))
    assert not (project.root / "unasked").exists() and "Allowed." in authors(project)


@pytest.mark.parametrize("host", ["codex"], indirect=True)
def test_a_sandbox_is_named_with_the_setting_that_mends_it(ready, project):
    project.commit()
    project.git("worktree", "add", "-q", "../linked")
    ready.driver.trust(project.root.with_name("linked"))
    run = ready.run(Shell("board post status First."), Shell("board claim a.py --as Wren"), folder="../linked")
    assert "sandbox cannot write" in run[0].result and "sandbox cannot write" in run[1].result, run
    setting = run[0].result.partition("above any table: ")[2].strip()
    run = ready.run(Shell("board post status Mended."), folder="../linked", arguments=("-c", setting))
    assert authors(project) == {"Mended.": name_in(run.first_request), "": name_in(run.first_request)}


def test_three_hosts_work_in_one_repository(new_host, project):
    files = {"claude": "one.py", "codex": "two.py", "opencode": "three.py"}
    hosts = [new_host(name) for name in files]
    for host in hosts:
        host.board("setup", host.name)
        project.write(files[host.name], "owner = None\n")
    wait_for_the_others = Meanwhile(threading.Barrier(len(hosts), timeout=80).wait)

    def answer(name):
        (question,) = [post for post in project.board().status().questions if post.to == (name,)]
        return Mcp("reply", {"id": question.id, "text": f"Not yet, says {name}."})

    sessions = []
    for host, neighbour in zip(hosts, [*hosts[1:], hosts[0]], strict=True):
        script = [
            Shell(f"board join --as {host.name}-dev"),
            Edit(files[host.name], "None", f"'{host.name}'"),
            wait_for_the_others,
            Edit(files[neighbour.name], "owner", "thief"),
            Shell(f"board post question 'May {host.name} have it?' --to {neighbour.name}-dev"),
            wait_for_the_others,
            lambda _, name=f"{host.name}-dev": answer(name),
            wait_for_the_others,
            Read("web/page.py"),
            wait_for_the_others,
        ]
        sessions.append((host.start(*script), neighbour))
    for session, neighbour in sessions:
        assert f"Not yet, says {neighbour.name}-dev." in session.finish().text

    for name, file in files.items():
        assert (project.root / file).read_text() == f"owner = '{name}'\n"
    project.run("lint", "--complete")


@pytest.mark.parametrize("host", ["claude", "opencode"], indirect=True)
def test_in_a_clone_never_set_up_only_the_projects_hooks_reach_the_remote(host, project, tmp_path):
    network = Network(tmp_path / "network")
    project.git("remote", "add", "origin", str(network.remote.root))
    project.settings(AUTOMATIC)
    project.board("Near Dev").claim("api/")
    network.clone("other").board("Far Dev").claim("web/")
    shared = network.shared()
    host.board("setup", host.name, "--user")
    run = host.run(Edit("api/routes.py", "80", "8080"))
    assert "Near Dev" in run[0].news and "Far Dev" not in project.text and network.shared() == shared

    # As if the project's hooks had come with a pull.
    teammate = network.clone("teammate")
    teammate.run("setup", host.name)
    shutil.copytree(teammate.root / f".{host.name}", project.root / f".{host.name}")
    run = host.run(Edit("web/page.py", "Ferry", "Boat"))
    assert "Far Dev" in run[0].news and is_unchanged(project, "web")
