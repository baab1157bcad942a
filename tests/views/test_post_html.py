import html
import re

import pytest

from board.views.report.page import post_html


def shown(text):
    return html.unescape(re.sub(r"<[^>]*>", "", post_html(text))).strip()


@pytest.mark.parametrize(
    "text",
    [
        "src/*.py and tests/*.py",
        "*.py and *.js, **/*.ts and lib/**",
        "pkg/__init__.py, __main__.py and x.__dict__",
        "test_*.py and *_test.go",
        r"C:\dir\*, C:\_old\.agent",
        "<b onclick='x'>hi</b> &amp; &#x202e;",
        "[^1]: a note",
        "[a](javascript:alert(1)) [b](file:///etc/passwd) [c](//a.b) [d](#open) <mailto:a@b.c>",
    ],
)
def test_names_html_and_other_links_stay_as_typed(text):
    assert shown(text) == text and re.findall(r"<(\w+)", post_html(text)) == ["p"]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("**src/a.py** and _this_", "<strong>src/a.py</strong> and <em>this</em>"),
        ("1. one\n2. two", "<ol>\n<li>one</li>"),
        ("a | b\n--|--\n1 | 2", "<td>2</td>"),
        ("one\ntwo", "one<br>\ntwo"),
        ("# Threads", "<p><strong>Threads</strong></p>"),
        ("~~~sh\nrm -rf build\nmake all\n~~~", "<pre>"),
        ("```python\ndef f(): pass\n```", '<span class="t-k">def</span>'),
        ("```\n--- a/x\n+++ b/x\n+new\n```", '<span class="t-gi">+new</span>'),
        ('```"><x\n<i>\n```', '<code class="language-&quot;&gt;&lt;x">&lt;i&gt;'),
        ("[docs](https://a.b/c) [post](#p-k3f9x2mq)", '<a href="https://a.b/c">docs</a> <a href="#p-k3f9x2mq">'),
        ("![plot](https://a.b/c.png)", '!<a href="https://a.b/c.png">plot</a>'),
        ("a\x1b[2Jb", r"a\x1b[2Jb"),
    ],
)
def test_markdown_is_rendered(text, expected):
    assert expected in post_html(text)
