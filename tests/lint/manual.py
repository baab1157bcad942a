"""Writes docs/rules.md from the rules themselves: python -m tests.lint.manual"""

import re

import mdformat

from board.document.text import longest_backtick_run, printable
from board.lint.runner import RULES
from board.lint.samples import NOW
from tests.support import ROOT

PAGE = ROOT / "docs" / "rules.md"
INTRODUCTION = f"""\
# Lint rules

<!-- Generated from board/lint/ by: python -m tests.lint.manual -->

`board lint` prints each finding as `file:line: rule: what; how to fix it`. An error is damage to the record, and makes
the exit code 1. A warning is a lapse of protocol, and fails only with `--strict`.

Lint draws on three sources:

| source | shows |
|---|---|
| the file | a sealed post that was edited, doubled or deleted |
| this machine's sidecar | which posts an old copy overwrote, and what an edited post said |
| git, with `--against REV` | any post of that revision, sealed or not, that is gone or rewritten and in no archive |

`board lint --fix` restores lost and edited posts, resolves conflict markers by keeping both sides' posts, removes
doubles and template placeholders, and adds missing sections and the summary. It first copies the file to
`board.md.bak`. Lines that were added to a sealed post stay under it, as a remark. Words that were changed within one of
its lines remain only in the backup.

To change a rule's severity, set it to `error`, `warning` or `ignore` in `.agent/board.toml`. Only `not-text` cannot be
changed.

```toml
[rules]
long-code = "ignore"
left-open = "error"
```

Each example is an excerpt of a board that breaks the rule, judged at {NOW:%Y-%m-%d %H:%M} UTC.
"""

HEADINGS = {"error": "Error", "warning": "Warning", "ignore": "Off by default"}


def example(title, text):
    fence = "`" * max(3, longest_backtick_run(text) + 1)
    # Indented by one space, git does not take the example of conflict markers for real ones.
    shown = re.sub(r"(?m)^(<<<<<<<|=======|>>>>>>>)", r" \1", text)
    return f"{title}:\n\n{fence}text\n{printable(shown)}\n{fence}"


def entry(rule):
    blocks = [f"## {rule.name}", f"**{HEADINGS[rule.severity]}.** {rule.reason}"]
    if rule.earlier:
        blocks.append(example("Given this earlier board", rule.earlier))
    blocks.append(example("This fails", rule.fails))
    return "\n\n".join(blocks)


def links_to_rules(severity):
    return ", ".join(f"[{name}](#{name})" for name, rule in RULES.items() if rule.severity == severity)


def page():
    contents = [f"Errors: {links_to_rules('error')}", f"Warnings: {links_to_rules('warning')}"]
    contents.append(f"Off by default: {links_to_rules('ignore')}")
    entries = [entry(rule) for rule in RULES.values()]
    return mdformat.text("\n\n".join([INTRODUCTION, *contents, *entries]))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
