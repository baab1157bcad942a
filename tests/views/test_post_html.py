import html
import re

import pytest
from rich.console import Console

from board.document.model import Post
from board.views.live.widgets import thread_view
from board.views.report.text import post_html


def in_watch(text):
    console = Console(width=200, color_system=None)
    with console.capture() as captured:
        console.print(thread_view([Post("k3f9x2mq", "status", "Ana", None, body=text)]))
    return "\n".join(line.strip() for line in captured.get().splitlines()[1:]).strip()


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
        "60*60*24 and 2 * 3 * 4, x**2 + y**2, (a)**2 + (b)**(2), a*(b+c)*d",
        "count(*) is slower than count(*), SELECT t.*, u.* FROM t",
        "if __name__ == '__main__': print(__file__, __all__, __init__.py)",
        "f(*args, **kwargs) takes char* and int**",
        "**kwargs and char* p",
        "*p = 0; int* q",
        "allow '*' or '*', mask \"***\" and \"***\"",
        "/* one */ and /** two **/, a/**/b/**/c",
        "_private, _other and snake_case_name_",
        r"\d+\.\d+ or .* or (a|b)* and \\server\share\_old, grep 'a\|b', find -name \*.py",
        "handlers[0]() and a[i](x)",
        ">= 3.11",
        ">50% of runs",
        "*/5 * * * * backup",
        "[a](javascript:alert(1)) [b](file:///etc/passwd) [c](//a.b) [d](#open) <mailto:a@b.c>",
    ],
)
def test_names_html_and_other_links_stay_as_typed(text):
    assert shown(text) == text and re.findall(r"<(\w+)", post_html(text)) == ["p"]
    assert in_watch(text) == text


@pytest.mark.parametrize(
    "text, expected",
    [
        ("**src/a.py** and _this_", "<strong>src/a.py</strong> and <em>this</em>"),
        ("Keep **.env** out", "<strong>.env</strong>"),
        ("**/api/users** and **60*60**", "<strong>/api/users</strong> and <strong>60*60</strong>"),
        ("**Note:** (*so*), ***all***", "<strong>Note:</strong> (<em>so</em>), <em><strong>all</strong></em>"),
        ("**`a*b`**, *`c`* and **API**'s", "<code>a*b</code></strong>, <em><code>c</code></em> and <strong>API"),
        ("*a **b** c* and __two words__", "<em>a <strong>b</strong> c</em> and <strong>two words</strong>"),
        ("**__name__**", "<strong>__name__</strong>"),
        ("这是**重要**的", "<strong>重要</strong>"),
        (r"\*not\* snake\_case", "<p>*not* snake_case</p>"),
        ("a | `b|c`\n--|--\n`x | y` | `p \\| q`", "<td><code>x | y</code></td>\n<td><code>p | q</code></td>"),
        ("| a | b |\n|--|--|\n| 1 | ls | wc |", "<td>ls | wc</td>"),
        ("```\n`a|b`\n```", "`a|b`"),
        ("See https://a.b/c.", '<a href="https://a.b/c">https://a.b/c</a>.'),
        ("(https://a.b/_x_/*y*/Z_(z)?a[]=1%20)", ">https://a.b/_x_/*y*/Z_(z)?a[]=1%20</a>)"),
        ("**https://a.b/c**", '<strong><a href="https://a.b/c">https://a.b/c</a></strong>'),
        ("[https://a.b](https://c.d)", '<p><a href="https://c.d">https://a.b</a></p>'),
        ("- [x] one\n- [ ] two", '<li class="box">☑ one</li>\n<li class="box">☐ two</li>'),
        ("Changed:\n- old\n+ new", '<span class="t-gd">- old</span>'),
        (">>> 1 + 1\n2", "<pre><code>&gt;&gt;&gt; 1 + 1\n2"),
        ('Traceback (most recent call last):\n  File "a.py"', ":\n  File &quot;a.py"),
        ("* * * * * backup", "<code>* * * * * backup"),
        ("> quoted", "<blockquote>"),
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
