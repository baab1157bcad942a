import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from board.setup import jsonc

words = st.text('ab/*"\\,]}é', max_size=4)
values = st.recursive(
    st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
gaps = st.sampled_from(["", "", " ", "\n  ", '// note, "]}\n', "/* note, } */"])


@settings(max_examples=100)
@given(st.dictionaries(words, values, min_size=1, max_size=3), st.data())
def test_edits_keep_every_other_value_and_every_comment(value, data):
    tokens = re.findall(r'"(?:[^"\\]|\\.)*"|-?\d+|\S', json.dumps(value))
    text = "".join(data.draw(gaps) + token for token in tokens) + data.draw(gaps)
    added = jsonc.add(text, ["hooks", "Stop"], {"x": 1})
    assert jsonc.load(added) == {**value, "hooks": {"Stop": [{"x": 1}]}}
    removed = jsonc.delete(added, ["hooks", "Stop", 0])
    assert jsonc.load(removed) == value
    key = data.draw(st.sampled_from(list(value)))
    smaller = jsonc.delete(text, [key])
    assert jsonc.load(smaller) == {name: each for name, each in value.items() if name != key}
    assert added.count("note") == removed.count("note") == smaller.count("note") == text.count("note")
