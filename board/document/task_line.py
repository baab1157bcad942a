"""Reads the first line of a handwritten task. What this gives is part of the file's format, so it guesses nothing."""

import re

from board.document.text import code_spans

_AFTER = r"(?:after|depends on|needs|blocked by):?\s+"
_CLAUSE = rf"(?i)\s*[(\[](?:{_AFTER}(?P<after>[^()\[\]]*)|priority:?\s+(?P<priority>[^()]*)|@[^()]+)[)\]]"
_BETWEEN_REFERENCES = r"(?i)[\s,&+;`#]+|(?<![\w-])(?:and|tasks?|steps?)(?![\w/-])"
# A path has a slash, a wildcard or an extension, and none of the signs of a command or a call.
_PATH = r"(?![-~])(?=.*(?:[/\\*]|\.[A-Za-z]))(?!.*://)[^\s()=<>|\"']+"


def read_task_line(line: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """The fields and paths of a handwritten task. What cannot be read as an id is kept, so that the task waits."""
    fields = {}
    for clause in re.finditer(_CLAUSE, line):
        if references := [word.lower() for word in re.split(_BETWEEN_REFERENCES, clause["after"] or "") if word]:
            fields["after"] = ",".join(references)
        elif re.fullmatch(r"-?\d{1,6}", clause["priority"] or ""):
            fields["priority"] = clause["priority"]
    spans = dict.fromkeys(span for _, _, span in code_spans(line))
    return fields, tuple(span for span in spans if re.fullmatch(_PATH, span))
