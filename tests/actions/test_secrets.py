"""A secret is refused wherever it would enter the board, and is never repeated."""

import pytest

TOKEN = "ghp_" + "aB3dE6gH9jK2" * 3
TYPED = f"\n**Dana — 2026-03-02 10:00**\nUse {TOKEN} for now.\n"


def everything_in(project):
    return b"".join(path.read_bytes() for path in (project.root / ".agent").rglob("*") if path.is_file())


def test_every_way_in_is_refused_without_an_echo(project):
    asked = project.board("Ben").post("question", "Which token?")
    (
        project.write("text.md", f"It is {TOKEN}"),
        project.write("STATUS-ana.md", TOKEN),
        project.write("plan.md", f"- {TOKEN}"),
    )
    project.write("bad.json", f'{{"unknown": "{TOKEN}"}}')
    project.write("CHAT.md", "".join(f"### [2026-03-0{day}] [FROM: Kit] → [TO: Wren]\n{TOKEN}\n\n" for day in (1, 2)))
    commands = [
        ["post", TOKEN],
        ["post", TOKEN, "A kind that is none."],
        ["post", "--body-file", "text.md"],
        ["post", "Hello.", "--to", TOKEN],
        ["post", "Hello.", "--topic", TOKEN],
        ["reply", asked.id, TOKEN],
        ["resolve", asked.id, TOKEN],
        ["claim", "a.py", "-m", TOKEN],
        ["claim", TOKEN],
        ["join", TOKEN],
        ["leave", "-m", TOKEN],
        ["task", "add", "--plan", "plan.md"],
        ["send", "request", TOKEN, "--to", "Ben"],
        ["send", "request", "Hello.", "--to", "Ben", "--type", "task", "--payload", "bad.json"],
        ["import", "STATUS-ana.md"],
        ["adopt", "CHAT.md"],
        ["adopt", "CHAT.md", "--dry-run"],
        ["init", "--fresh", "--project", TOKEN],
    ]
    for command in commands:
        done = project.run(*command, "--as", "Ana", "--json", code=2)
        assert "a GitHub token" in done.stderr and TOKEN[:12] not in done.stdout + done.stderr, command
    assert TOKEN.encode() not in everything_in(project)


def test_a_typed_one_is_a_lint_error_until_it_is_redacted(project):
    project.board("Ana").init()
    project.handwrite(TYPED.replace("Use", "Q: Shall we use"))
    project.board("Ana").post("status", "Anything.")
    said = project.run("lint", code=1).stdout
    assert "secret" in said and TOKEN[:12] not in said and project.text.count(TOKEN[:12]) == 1
    project.run("redact", said.partition("board redact ")[2][:8], "-m", "A secret.", "--as", "Ana")
    project.run("lint")
    assert TOKEN.encode() not in everything_in(project)


@pytest.mark.parametrize("words", [["post", "--allow-secret"], ["--as=Ana", "--allow-secret", "post"]])
def test_the_override_counts_only_where_no_rule_for_an_everyday_command_matches(project, words):
    assert "comes first" in project.run(*words, TOKEN, "--as", "Ana", code=2).stderr
    assert project.json("--allow-secret", "post", "question", TOKEN, "--as", "Ana")["post"]["body"] == TOKEN
    project.run("lint")
    project.run("post", TOKEN, "--as", "Ana", code=2)
