"""The library's records are as docs/library.md says."""

import copy
import pickle
import re

import pytest

import board
import board.records
from tests.support import ROOT

PAGE = (ROOT / "docs/library.md").read_text(encoding="utf-8")
METHODS = PAGE.partition("| methods |")[2].partition("\n\n")[0]
TABLE = re.findall(r"(?m)^\| `([A-Z]\w+)` \| (`\w+`, .*) \|$", PAGE)


@pytest.fixture
def records(project):
    ana, ben = project.board("Ana"), project.board("Ben")
    post = ana.post("question", "Which port?", to="Ben")
    ana.claim("a.py")
    found = [post, ben.check("a.py")[0], ana.read(), ana.status(), ben.join(), ana.lint(), ana.tasks.add("Tidy up")]
    return {type(record).__name__: record for record in [*found, ben.takeover("Ana", force=True)]}


def attributes(record):
    return {name for name in dir(record) if not name.startswith("_")} - {"to_json"}


def test_a_record_has_the_documented_attributes_and_no_others(records):
    documented = {name: set(re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", row))) for name, row in TABLE}
    assert {"Post", "Claim", "Page", "Status", "Briefing"} == set(documented)
    for name, record in records.items():
        assert type(record) is getattr(board, name)
        assert attributes(record) == documented.get(name, set(record.to_json()))
    assert "depth" not in repr(records["Page"])


def test_no_record_can_be_changed(records):
    for record in records.values():
        before = record.to_json()
        for name in (*attributes(record), "more"):
            with pytest.raises(AttributeError):
                setattr(record, name, None)
            if isinstance(getattr(record, name, None), list):
                with pytest.raises(TypeError):
                    getattr(record, name).append(None)
        for value in record.to_json().values():
            if isinstance(value, list):
                value.clear()
        assert record.to_json() == before


def test_a_payload_is_a_copy(project):
    sent = project.board("Ana").send("request", "Do it", to="Ben", type="task", payload={"goal": "Tidy up"})
    sent.payload.clear()
    assert sent.payload == {"goal": "Tidy up"}


def test_records_can_be_compared_copied_and_sent_to_another_process(records):
    post = records["Post"]
    assert {post, copy.copy(post)} == {post} and post != records["Claim"]
    for record in records.values():
        repr(record)
        assert pickle.loads(pickle.dumps(record)) == copy.deepcopy(record) == record


def test_a_limit_of_0_means_all(project):
    ana = project.board("Ana")
    for number in range(3):
        ana.post("question", f"Question {number}?", to="Ben")
    assert [len(ana.status(limit=limit).questions) for limit in (0, 2, None)] == [3, 2, 3]
    with pytest.raises(board.InvalidInput):
        ana.status(limit=-1)


def test_whatever_a_public_method_returns_can_be_imported_from_the_package():
    public = [getattr(board.Board, name) for name in re.findall(r"`(\w+)`", METHODS) if hasattr(board.Board, name)]
    returned = {
        word
        for method in public
        for word in re.findall(r"\w+", getattr(method, "__annotations__", {}).get("return", ""))
    }
    records = returned & set(vars(board.records))
    assert len(records) > 5 and records <= set(board.__all__)
