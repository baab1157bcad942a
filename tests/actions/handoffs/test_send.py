import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from board import InvalidInput, Refused

TASK = {"goal": "Port the form <b>\n```"}


def schema(project, name, **keywords):
    project.write(f".agent/schemas/{name}.json", json.dumps({"type": "object", **keywords}))


def test_a_run_of_request_error_retry_and_result(project):
    boss, ana = project.board("Boss"), project.board("Ana")
    basis = boss.post("decision", "Port it.")
    request = boss.send(
        "request", "Please.", to="Ana", type="task", payload=TASK, based_on=basis.id[:6], confidence=0.8
    )
    sent = project.json("inbox", "--as", "Ana")["posts"][0]
    envelope = {"trace": request.id, "type": "task.v1", "schema_version": 1, "payload": TASK, "confidence": 0.8}
    assert sent.items() >= {**envelope, "based_on": [basis.id], "body": "Please.", "kind": "request"}.items()
    assert '"goal": "Port the form' in project.text
    error = ana.send("error", "No network.", re=request.id, code="TIMEOUT", retryable=True)
    status = boss.status()
    assert (status.questions, [post.id for post in status.blockers], error.to) == ([], [error.id], ("Boss",))
    assert error.to_json().items() >= {"code": "TIMEOUT", "retryable": True}.items()
    retry = boss.send("request", "Again.", re=error.id)
    assert (boss.status().blockers, retry.to) == ([], ("Ana",))
    note = ana.reply(retry.id, "On it.")
    with pytest.raises(Refused, match="is for Ana"):
        project.board("Cy").send("result", "Mine.", re=retry.id)
    result = ana.send("result", "Done.", re=retry.id, type="task-result", payload={"status": "success", "output": "ok"})
    boss.send("request", "Another run.", to="Ana")
    run = [post["id"] for post in project.json("read", "--trace", request.id)["posts"]]
    assert run == [request.id, error.id, retry.id, note.id, result.id]
    assert [each.state for each in boss.status().requests] == ["failed", "done", "open"] and boss.lint(strict=True).ok


def test_a_handoff_passes_a_request_and_claims_in_one_post(project):
    request = project.board("Boss").send("request", "Please.", to="Ana")
    ana, ben = project.board("Ana"), project.board("Ben")
    ana.claim(["a.py", "b.py"])
    with pytest.raises(Refused):
        ana.send("handoff", "Yours.", to="Ben", re=request.id, paths="not-mine.py")
    handoff = ana.send("handoff", "`make` first.", to="Ben", re=request.id, paths="a.py")
    project.board().archive(carry=True)
    status = ben.status()
    assert status.questions[0].to == ("Ben",) and (handoff.paths, handoff.body) == (("a.py",), "`make` first.")
    assert [(claim.holder, *claim.paths) for claim in status.claims] == [("Ana", "b.py"), ("Ben", "a.py")]
    assert [post.id for post in ben.inbox().posts] == [request.id, handoff.id]
    with pytest.raises(Refused):
        ana.send("result", "Done.", re=request.id)
    ben.send("result", "Done.", re=handoff.id)
    assert ben.status().questions == []


def test_versions_live_side_by_side(project):
    for version, field in ((1, "file"), (2, "files"), (10, "paths")):
        schema(project, f"review.v{version}", required=[field])
    ana = project.board("Ana")
    assert ana.send("request", "x", type="review", payload={"paths": 1}).to_json()["schema_version"] == 10
    assert ana.send("request", "x", type="review.v1", payload={"file": 1}).to_json()["type"] == "review.v1"


@pytest.mark.parametrize(
    ("type_", "payload", "said"),
    [
        ("task", '{"files": []}', "'goal' is a required property"),
        ("task", '{"goal": "x", "files": [3]}', "files[0]"),
        ("task", '{"goal": "x",}', "line 1"),
        ("task", '{"goal": "x", "goal": "y"}', "twice"),
        ("task", '{"goal": "x", "input": NaN}', "NaN"),
        ("tsak", "{}", "Did you mean task?"),
        ("../task", "{}", "no schema"),
        ("task-result", '{"status": "success", "output": " "}', "output: must not be empty"),
    ],
)
def test_a_rejected_message_names_the_field_and_is_kept_whole(project, type_, payload, said):
    project.board().init()
    command = ["send", "request", "Please.", "--to", "Ben", "--type", type_, "--payload", "-", "--as", "Ana"]
    assert said in project.run(*command, input=payload, code=2).stderr
    (letter,) = project.board().dead_letters()
    assert (letter.type, letter.message["payload"], letter.message["text"]) == (type_, payload, "Please.")
    assert said in letter.reason and project.board().status().dead_letters == 1 and not project.board().read().posts


@pytest.mark.parametrize("output", [{}, {"output": None}, {"output": ""}, {"output": []}, {"output": {}}])
def test_success_with_empty_output_is_invalid(project, output):
    ana = project.board("Ana")
    with pytest.raises(InvalidInput, match="output"):
        ana.post("status", "x", topic="t", type="task-result", payload={"status": "success", **output})
    assert ana.post("status", "x", topic="t", type="task-result", payload={"status": "failure", **output}).payload


def test_the_dead_letter_store_is_bounded(project):
    ana = project.board("Ana")
    for number in range(105):
        with pytest.raises(InvalidInput, match="confidence"):
            ana.send("request", str(number), confidence=2)
    assert [letter.message["text"] for letter in ana.dead_letters()] == [str(number) for number in range(5, 105)]
    assert "80 more" in project.run("dead-letters").stdout


def test_provenance_must_exist_but_may_be_archived(project):
    ana = project.board("Ana")
    old = ana.post("status", "Measured.")
    ana.archive(), ana.archive()
    assert ana.send("request", "x", based_on=old.id).to_json()["based_on"] == [old.id]
    with pytest.raises(InvalidInput, match="zzzzzzzz"):
        ana.send("request", "x", based_on="zzzzzzzz")


def test_an_invalid_message_that_arrives_is_set_aside(project, tmp_path):
    schema(project, "review.v1")
    request = project.board("Ana").send("request", "Please.", to="Ben", type="review", payload={})
    project.board("Ana").post("decision", "decided")
    there = project.copy_of_file(tmp_path / "there")
    schema(there, "review.v1", required=["file"])
    ben = there.board("Ben")
    assert [post.body for post in ben.inbox().posts] == ["decided"] and ben.inbox().to_json() == {
        "posts": [],
        "omitted": 0,
    }
    assert [letter.post for letter in ben.dead_letters()] == [request.id]
    assert "invalid-payload" in [finding.rule for finding in ben.lint().findings]
    assert "not a valid review.v1" in there.run("read").stderr
    schema(there, "review.v1", required=[])
    assert [post.id for post in there.board("Ben").inbox().posts] == [request.id] and ben.dead_letters() == []


def test_schemas_refer_to_their_siblings_and_never_to_the_network(project):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        schema(project, "far.v1", **{"$ref": f"http://127.0.0.1:{server.server_port}/x.json"})
        try:
            with pytest.raises(InvalidInput, match="never fetched"):
                project.board("Ana").send("request", "x", type="far", payload={})
        finally:
            server.shutdown()
    schema(project, "near.v1", **{"$ref": "task.v1.json"})
    with pytest.raises(InvalidInput, match="goal"):
        project.board("Ana").send("request", "x", type="near", payload={})
    assert asked == []


@pytest.mark.parametrize("own_id", [{}, {"$id": "https://example.com/schemas/near.v1.json"}])
@pytest.mark.parametrize("reference", ["common.v1.json", "./common.v1.json", "./common.v1.json#"])
def test_a_reference_finds_its_sibling_however_it_is_written(project, own_id, reference):
    schema(project, "common.v1", required=["fare"])
    schema(project, "near.v1", **{"$ref": reference}, **own_id)
    with pytest.raises(InvalidInput, match="fare"):
        project.board("Ana").send("request", "x", type="near", payload={})


def test_a_lapsed_request_is_not_delivered(project, clock):
    boss = project.board("Boss", clock)
    boss.send("request", "Quick.", to="Ana", ttl="5m")
    clock.advance(minutes=6)
    assert project.board("Ana", clock).inbox().posts == [] and boss.status().requests[0].state == "lapsed"


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a shell script")
@pytest.mark.parametrize("gh", ['echo "$@" > args; cat > stdin', "echo 'HTTP 403' >&2; exit 1", None])
def test_a_pointer_goes_to_the_pull_request_and_the_post_stands_regardless(project, gh):
    if gh:
        project.write("bin/gh", f"#!/bin/sh\nPATH={os.defpath}\n{gh}\n").chmod(0o755)
    command = ["post", "blocker", "@everyone $(id)", "--notify-pr", "12", "--as", "Ana"]
    done = project.run(*command, env={"PATH": str(project.root / "bin")})
    (post,) = project.board().read().posts
    if gh and "cat" in gh:
        assert (project.root / "args").read_text() == "pr comment 12 --body-file -\n" and done.stderr == ""
        assert all(part in (project.root / "stdin").read_text() for part in (post.id, "`@everyone $(id)`"))
    else:
        assert "pull request 12 got no comment" in done.stderr


@pytest.mark.parametrize(("text", "payload"), [('{"$schema": 5}', 1), ('{"multipleOf": 0.1}', 10**400), ("[", 1)])
def test_a_schema_that_cannot_be_applied_is_a_clear_error(project, text, payload):
    project.write(".agent/schemas/odd.v1.json", text)
    with pytest.raises(InvalidInput, match=r"odd\.v1"):
        project.board("Ana").send("request", "x", type="odd", payload=payload)


def test_based_on_takes_several_ids(project):
    ids = [project.board("Ana").post("status", text).id for text in "ab"]
    assert project.json("send", "request", "x", "--as", "Ana", "--based-on", *ids)["post"]["based_on"] == ids
