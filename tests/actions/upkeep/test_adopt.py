import pytest

from board.errors import BoardError

CHAT = """\
# Ferry chat

Append below.

### [2026-03-02] [FROM: Wren] → [TO: ALL]
**Subject**: Fares table
**Type**: question

Q for Kit: which port? @human <b>now</b>

### [2026-03-03 10:04 CST] [FROM: Kit (web)] → [TO: Wren]
**Subject**: Form

📌 CLAIM: `api/routes.py`

## Questions

### [2026-03-04] [FROM: human] → [TO: Kit]
🚫 Blocked: no key
"""
MORE = "\n### [2026-03-05] [FROM: Wren] → [TO: Kit]\nThe key is in.\n"


def told(posts):
    return [(post["author"], post["written_time"], post["to"], post["body"]) for post in posts]


def tree(project):
    return {path: path.is_file() and path.read_bytes() for path in project.root.rglob("*")}


def test_posts_become_history_that_reaches_nobody_and_opens_nothing(project):
    source = project.write("CHAT.md", CHAT)
    project.board("Kit").join()
    adopted = project.json("adopt", "CHAT.md")
    assert told(adopted["posts"]) == [
        ("Wren", "2026-03-02", [], "Fares table\n**Type**: question\n\nQ for Kit: which port? @human <b>now</b>"),
        ("Kit", "2026-03-03 10:04", ["Wren"], "Form\n📌 CLAIM: `api/routes.py`"),
        ("human", "2026-03-04", ["Kit"], "🚫 Blocked: no key"),
    ]
    assert adopted["posts"][0]["to_all"] and adopted["posts"][1]["aside"] == "web, CST"
    assert [each["text"] for each in adopted["skipped"]] == ["# Ferry chat", "Append below.", "## Questions"]
    assert source.read_bytes() == CHAT.encode()
    for each in (project, project.copy_of_file(project.root.parent / "copy")):
        assert each.json("read", "--kind", "history")["posts"] == adopted["posts"]
        status = each.board().status()
        assert (status.questions, status.blockers, status.claims) == ([], [], [])
        assert [agent.name for agent in status.agents] == ["Kit"]
        assert [each.board(name).inbox().posts for name in ("Kit", "Wren", "human")] == [[], [], []]
        assert each.board().lint(strict=True).findings == []


def test_a_dry_run_writes_nothing_and_says_the_same(project):
    project.write("CHAT.md", CHAT)
    before = tree(project)
    dry, said = project.json("adopt", "CHAT.md", "--dry-run"), project.run("adopt", "CHAT.md", "--dry-run").stdout
    assert tree(project) == before
    assert "Would adopt 3 posts" in said and "Wren 1, Kit 1, human 1" in said and "line 1: # Ferry chat" in said
    real = project.json("adopt", "CHAT.md")
    assert (told(dry["posts"]), dry["skipped"]) == (told(real["posts"]), real["skipped"])


def test_a_header_with_no_text_is_skipped_until_it_has_some(project):
    empty = "\n### [2026-03-05] [FROM: Wren] → [TO: Kit]\n"
    project.write("CHAT.md", CHAT + empty)
    for options in (["--dry-run"], []):
        adopted = project.json("adopt", "CHAT.md", *options)
        assert len(adopted["posts"]) == 3 and adopted["skipped"][-1]["text"] == empty.strip()
    project.write("CHAT.md", CHAT + MORE)
    assert [post["body"] for post in project.json("adopt", "CHAT.md")["posts"]] == ["The key is in."]


@pytest.mark.parametrize(
    ("old", "new", "is_the_board", "said"),
    [
        ("Here.", "Here.\n\n<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs", False, "conflict markers"),
        ("format=1", "format=99", False, "format 99"),
        ("Here.", f"There.\n\n---\n{MORE}{MORE.replace('05', '06')}", True, "were edited"),
    ],
    ids=["conflict", "newer", "edited"],
)
def test_a_dry_run_is_refused_as_the_real_one_is(project, old, new, is_the_board, said):
    project.board("Ana").post("status", "Here.")
    project.write(project.file, project.text.replace(old, new))
    source = project.file if is_the_board else project.write("CHAT.md", CHAT)
    errors = []
    for is_dry in (True, False):
        with pytest.raises(BoardError, match=said) as refusal:
            project.board().adopt(str(source), header=None, dry_run=is_dry)
        errors.append((refusal.value.code, str(refusal.value)))
    assert errors[0] == errors[1]


def test_running_it_again_adds_only_what_is_new_even_after_an_archive_or_a_redaction(project):
    project.write("CHAT.md", CHAT)
    first = project.json("adopt", "CHAT.md")["posts"][0]
    text = project.text
    assert "Nothing new" in project.run("adopt", "CHAT.md").stdout and project.text == text
    project.board("Ana").redact(first["id"], "a secret")
    project.board().archive()
    project.write("moved.md", (CHAT + MORE).replace("\n", "\r\n").encode("utf-8-sig"))
    assert [post["body"] for post in project.json("adopt", "moved.md")["posts"]] == ["The key is in."]


def test_two_at_once_add_each_post_once(project):
    project.write("CHAT.md", CHAT)
    for process in [project.start("adopt", "CHAT.md") for _ in range(2)]:
        process.communicate()
    assert len(project.board().read().posts) == 3


def test_what_is_unknown_stays_unknown_and_a_long_text_is_whole(project):
    long = "\n".join(f"Zeile {number} ü" for number in range(9000))
    project.write("LOG.md", f"=> one\n{long}\n=> two\n")
    posts = project.json("adopt", "LOG.md", "--header", "^=> (?P<subject>.*)")["posts"]
    assert {(post["author"], post["time"]) for post in posts} == {("", None)} and len(posts) == 3
    assert "\n".join(post.body for post in project.board().read().posts) == f"one\n{long}\ntwo"
    assert "**(no name) — no date**" in project.text and project.board().lint(strict=True).ok


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("Some notes.\n", [], "--header"),
        (CHAT, ["--header", "(?P<author>"], "no regular expression"),
        (CHAT, ["--header", "^###"], "no named group"),
        (CHAT, ["--header", "(?P<who>.)"], "author, time"),
        (CHAT, ["--header", "^@@(?P<author>.)"], "matches no line"),
        (CHAT.encode("utf-16"), [], "UTF-16"),
        (None, [], "No such file"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_nothing_written(project, content, options, said):
    if content:
        project.write("CHAT.md", content)
    assert said in project.run("adopt", "CHAT.md", *options, code=2).stderr
    assert not (project.root / ".agent").exists()


@pytest.fixture
def handkept(project):
    project.write(project.file, CHAT)
    return project


@pytest.mark.parametrize("command", ["read", "status", "lint"])
def test_a_board_in_another_layout_is_said_to_be_so_once(handkept, command):
    done = handkept.run(command)
    said = (done.stdout + done.stderr).replace("\\", "/")
    assert said.count("does not read") == said.count("board adopt") == 1 and ".agent/temp/board.md" in said
    assert "No posts" not in said and len(said.splitlines()) < 6


def test_the_board_itself_is_archived_whole_and_its_own_posts_keep_their_meaning(handkept):
    handkept.handwrite("\n**QA — 2026-03-04 12:00**\nQ for human: Do dogs pay?\n" + MORE.replace("###", "---\n###"))
    ana = handkept.board("Ana")
    made = [ana.post("status", "Here."), ana.claim("web/"), ana.post("question", "Port?", to="Ben")]
    before, open_before = handkept.file.read_bytes(), ana.status().questions
    assert len(handkept.json("adopt", str(handkept.file), "--dry-run")["posts"]) == 4
    assert len(handkept.json("adopt", str(handkept.file))["posts"]) == 4
    assert [path.read_bytes() for path in handkept.root.glob(".agent/archive/*")] == [before]
    assert {post.id for post in made} < {post.id for post in ana.read().posts} and len(ana.read().posts) == 8
    assert [post.body for post in ana.status().questions] == ["Do dogs pay?", "Port?"]
    assert open_before[-1].id == ana.status().questions[-1].id and handkept.board("Ben").check("web/a.py")
    assert [post.body for post in handkept.board("Ben").inbox().posts] == ["Port?"]
    assert {finding.rule for finding in ana.lint().findings} <= {"left-open", "unknown-addressee"}
    assert handkept.run("read").stderr == "" and handkept.json("adopt", str(handkept.file))["posts"] == []


def test_the_board_itself_can_be_adopted_again_with_the_same_pattern(project):
    project.write(project.file, "=> one\nA\n=> two\nB\n")
    command = ("adopt", str(project.file), "--header", "^=> (?P<subject>.*)")
    assert [len(project.json(*command)["posts"]) for _ in range(2)] == [2, 0]


def test_an_agent_that_goes_on_in_the_old_layout_is_not_taken_for_the_human(handkept):
    handkept.run("adopt", str(handkept.file))
    handkept.handwrite(MORE)
    assert "1 header in a form" in handkept.run("status").stderr
    assert [post["author"] for post in handkept.json("adopt", str(handkept.file))["posts"]] == ["Wren"]
    assert len(handkept.board().read().posts) == 4 and handkept.board().lint(strict=True).findings == []


def test_a_subject_that_format_1_took_for_an_author_is_mended(project):
    text = "".join(
        f"## {name}\n\n### 2026-03-02 10:0{n} CDT — part {name}\nText.\n\n" for n, name in enumerate(["wren", "kit"])
    )
    project.write(project.file, text)
    assert "2 headers" in project.run("read").stderr
    project.run("adopt", str(project.file))
    assert [post.author for post in project.board().read().posts] == ["wren", "kit"]
