"""Reading what a headless host prints. The lines are made up, in the shapes that tests/real_hosts meets."""

import copy
import json
from pathlib import Path

import pytest

from board.hosts.headless import ERROR, LIMIT, LOGIN, UNTRUSTED, Launch, Outcome
from board.hosts.registry import NAMES, host_named

CLAUDES_USAGE = {"input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 900}
CLAUDES_REPLY = {
    "type": "assistant",
    "session_id": "s",
    "message": {"id": "m", "usage": CLAUDES_USAGE, "content": [{"type": "text", "text": "Looking."}]},
}
TURNS = {
    "claude": [
        CLAUDES_REPLY,
        {"type": "system", "subtype": "api_retry", "error_status": 429},
        {"type": "result", "result": "Done.", "total_cost_usd": 0.5, "usage": CLAUDES_USAGE | {"output_tokens": 5}},
    ],
    "codex": [
        {"type": "thread.started", "thread_id": "s"},
        {"type": "error", "message": "Reconnecting (last status: 429)"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}},
        {"type": "item.completed", "item": {"type": "error", "message": "A warning."}},
        {"type": "turn.completed", "usage": {"input_tokens": 925, "cached_input_tokens": 900, "output_tokens": 5}},
    ],
    "gemini": [
        {"type": "init", "session_id": "s"},
        {"type": "message", "role": "assistant", "content": "Looking."},
        {"type": "tool_use"},
        {"type": "message", "role": "assistant", "content": "Do"},
        {"type": "message", "role": "assistant", "content": "ne."},
        {"type": "result", "status": "success", "stats": {"input_tokens": 925, "cached": 900, "output_tokens": 5}},
    ],
    "copilot": [{"type": "assistant.message", "data": {"content": "Done."}}, {"type": "result", "sessionId": "s"}],
    "opencode": [
        {"type": "step_finish", "sessionID": "s", "part": {"cost": 0.25, "tokens": {"cache": {"write": 20}}}},
        {"type": "text", "part": {"text": "Done."}},
        {"type": "step_finish", "part": {"cost": 0.25, "tokens": {"input": 5, "output": 5, "cache": {"read": 900}}}},
    ],
}
FAILURES = [
    ("claude", {"type": "system", "subtype": "api_retry", "error_status": 401}, LOGIN),
    ("claude", {"type": "result", "is_error": True, "result": "Not logged in"}, LOGIN),
    ("claude", {"type": "result", "subtype": "success", "is_error": True, "api_error_status": 429}, LIMIT),
    ("claude", {"type": "result", "is_error": True, "errors": ["No such session"]}, ERROR),
    ("codex", {"type": "error", "message": "Reconnecting (unexpected status 401)"}, LOGIN),
    ("codex", {"type": "turn.failed", "error": {"message": "Gave up, last status: 429"}}, LIMIT),
    ("codex", {"type": "turn.failed", "error": {"message": "Over the usage limit"}}, LIMIT),
    ("codex", {"type": "turn.failed", "error": {"message": "Lost the stream at byte 429"}}, ERROR),
    ("gemini", {"type": "result", "status": "error", "error": {"message": "No quota left"}}, LIMIT),
    ("copilot", {"type": "session.error", "data": {"message": "No.", "statusCode": 401}}, LOGIN),
    ("copilot", {"type": "session.error", "data": {"message": "No.", "statusCode": 402}}, LIMIT),
    ("opencode", {"type": "error", "error": {"data": {"message": "No.", "statusCode": 500}}}, ERROR),
    ("opencode", {"type": "board_limit", "message": "Tomorrow."}, LIMIT),
]


@pytest.fixture
def launch(tmp_path):
    return Launch(*[str(tmp_path)] * 5, commands=[], resume=None)


def read(name, lines, earlier=None):
    outcome = Outcome(earlier)
    for line in lines:
        host_named(name).read_output(line, outcome)
    return outcome


def spoiled(value):
    """Copies of a JSON value, each with one part of it replaced by something of another shape."""
    yield from (None, "text", -1, 10**400, float("nan"), float("inf"), True, [[]], {"type": {}})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in spoiled(value[key]):
            whole = copy.copy(value)
            whole[key] = part
            yield whole


@pytest.mark.parametrize("name", NAMES)
def test_a_turn_gives_its_session_words_and_spending(name, launch):
    usage = {"inputTokens": 925, "cacheReadTokens": 900, "outputTokens": 5}
    Path(launch.scratch, "copilot-usage.json").write_text(json.dumps({"modelMetrics": {"a": {"usage": usage}}}))
    Path(launch.scratch, "copilot-session").write_text("s")
    outcome = read(name, TURNS[name])
    host_named(name).read_end(0, "Error: a tool was denied", launch, outcome)
    assert (outcome.session, outcome.last_words, outcome.tokens, outcome.trouble) == ("s", "Done.", 30, "")
    assert outcome.cost == (0.5 if name in ("claude", "opencode") else None)


def test_a_reply_that_is_printed_in_parts_counts_once_and_at_once():
    assert read("claude", [CLAUDES_REPLY, CLAUDES_REPLY]).tokens == 25


def test_a_sessions_totals_count_from_its_last_launch_even_past_one_that_reported_nothing():
    total = {"type": "turn.completed", "usage": {"input_tokens": 100}}
    assert read("codex", [total], Outcome(read("codex", TURNS["codex"]))).tokens == 70
    total = {"type": "result", "total_cost_usd": 2}
    assert read("claude", [total], Outcome(read("claude", TURNS["claude"]))).cost == 1.5


@pytest.mark.parametrize(("name", "line", "trouble"), FAILURES)
def test_a_failure_shows_at_once_and_outlasts_the_exit(name, line, trouble, launch):
    outcome = read(name, [line])
    assert outcome.trouble == trouble and outcome.why
    host_named(name).read_end(-9, "", launch, outcome)
    assert outcome.trouble == trouble


@pytest.mark.parametrize(("code", "trouble"), [(55, UNTRUSTED), (41, LOGIN), (145, LOGIN), (173, LIMIT), (1, ERROR)])
def test_geminis_exit_code_says_the_cause(code, trouble, launch):
    outcome = Outcome()
    host_named("gemini").read_end(code, "A warning.\n\x1b[31mIt went wrong.\x1b[0m\n    at main\n", launch, outcome)
    assert (outcome.trouble, outcome.why) == (trouble, "It went wrong.")


@pytest.mark.parametrize("name", NAMES)
def test_what_a_killed_host_last_said_is_not_the_cause(name, launch):
    outcome = Outcome()
    host_named(name).read_end(-15, "Error: could not edit quota.py", launch, outcome)
    assert (outcome.trouble, outcome.why) == (ERROR, "It exited with code -15.")


def test_the_reason_is_one_short_line():
    outcome = Outcome()
    outcome.fail("Two\nlines\x07 " + "x" * 1000)
    assert outcome.why.startswith("Two lines x") and len(outcome.why) == 200


def test_copilots_session_is_known_though_it_was_killed(launch):
    host, outcome = host_named("copilot"), Outcome()
    line = host.command_line(launch)
    for path, text in line.files.items():
        Path(path).write_text(text)
    host.read_end(-9, "", launch, outcome)
    assert f"--session-id={outcome.session}" in line.argv


@pytest.mark.parametrize("name", NAMES)
def test_lines_of_any_shape_are_read(name):
    for line in [*TURNS[name], *(line for host, line, _ in FAILURES if host == name)]:
        for odd in spoiled(line):
            outcome = read(name, [odd])
            assert type(outcome.tokens) is int and outcome.tokens >= 0 and type(outcome.last_words) is str
