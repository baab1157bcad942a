"""A response's verdict, read and never guessed. Taking a failure for a pass is the one mistake that must not happen."""

from __future__ import annotations

import re

from board.document.forms import Form, words_of
from board.errors import InvalidInput

PASSING, ISSUES, HELP = VERDICTS = ("ALL PASSING", "ISSUES FOUND", "NEED HELP")
_OVERALL = r"(?:overall|final|integration) (?:status|verdict|result)|verdict|overall"
_ANY = r"(?:\w+ ){0,2}(?:status|result)"
_NOTHING_WRONG = (
    r"\b(?:no|0|zero|without|none|nothing|no longer) (?:new |tests? )?(?:issues?|problems?|fail\w*|errors?|help)"
    r"(?: (?:found|needed))?"
)
_PASS = (
    r"(?:all )?(?:[1-9]\d* )?(?:(?:tests?|checks?) )?(?:are )?(?:pass(?:ing|ed|es)?|green)"
    r"(?: \d+(?: tests)?(?: pass\w*)?)?|everything (?:is )?(?:pass\w*|green)"
)
_CAVEAT = (
    r"\b(?:except\w*|but|however|although|though|apart|aside|besides|other than|only|not|no|never|almost|mostly"
    r"|should|if|unless|until|yet|so far|locally|exclud\w*|ignor\w*|skip\w*|flak\w*|pending|untested"
    r"|partial\w*|some|fail\w*|error\w*|issues?|problems?|bugs?|help|broken?|crash\w*"
    r"|hangs?|time[sd]? ?out|regress\w*|red|missing|blocked)\b"
)
_BAD_SIGNS = r"[?❌⚠🚫✗✘]|~~"


def verdict_of(response: Form) -> str:
    """Raises `InvalidInput` if the response gives none, or its lines disagree."""
    overall, partial = ([_ticked(said) for said in response.fields(labels)] for labels in (_OVERALL, _ANY))
    said = overall or partial
    read = {verdict for text in said if (verdict := _classified(text))}
    if len(read) != 1 or (overall and not all(map(_classified, overall))):
        raise _unclear(" / ".join(said if read else said[:1]))
    if PASSING in read and (doubt := next((text for text in partial if _has_caveat(text)), None)):
        raise _unclear(f"{said[0]} / {doubt}" if doubt != said[0] else doubt)
    return read.pop()


def read_verdict(said: str) -> str:
    if verdict := _classified(said):
        return verdict
    raise _unclear(said)


def _classified(said: str) -> str | None:
    words = _plain(said)
    named = [verdict for verdict in VERDICTS if verdict.lower() in words]
    lead = _plain(re.split(r" [-|] |[—–:;,.!(\n]", said.strip(" -*_"))[0])
    if lead.upper() in (ISSUES, HELP) and len(named) == 1:
        return named[0]
    is_tally = re.search(r"\b[1-9]\d* (?:tests? )?fail", words) and not named
    if not is_tally and (re.fullmatch(_PASS, words) or re.fullmatch(_PASS, lead)):
        return None if _has_caveat(said) else PASSING
    negated = r"\bnot (?:\w+ ){0,3}pass\w*|\bno tests (?:are )?pass\w*"
    passes = re.search(r"\bpass", re.sub(negated, "", words)) and not re.search(r"\d+ (?:tests )?pass", words)
    has_issues = re.search(rf"{negated}|\b(?:issues?|problems?) (?:were )?found|\bfound (?:\w+ )?issues?|\bfail", words)
    needs_help = re.search(r"(?<!not )\bneeds? (?:\w+ )?help|\bhelp needed", words)
    if passes or bool(has_issues) == bool(needs_help) or "?" in said or re.search(r"\bfix|\bresolv|\bnot fail", words):
        return None
    return ISSUES if has_issues else HELP


def _has_caveat(said: str) -> bool:
    words = _plain(said)
    is_a_share = re.search(r"\b(\d+) ?(?:/|of) ?(?!\1\b)\d+\b", said[:400])
    return bool(re.search(_BAD_SIGNS, said) or re.search(_CAVEAT, words) or is_a_share)


def _plain(said: str) -> str:
    """The words, less those that only say that nothing is wrong."""
    said = re.sub(r"\b(\d+) ?(?:/|of) ?\1\b", r"\1", said[:400].lower().replace("n't", " not").replace("n’t", " not"))
    return " ".join(re.sub(_NOTHING_WRONG, " ", words_of(said)).split())


def _ticked(said: str) -> str:
    """Of a list of boxes the ticked ones, and otherwise the first paragraph."""
    ticked = re.findall(r"(?m)^[\s*+-]{0,8}\[[xX]\](.*)", said)
    return " / ".join(ticked) if ticked or "[ ]" in said else said.partition("\n\n")[0]


def _unclear(said: str) -> InvalidInput:
    what = f'The verdict "{" ".join(said[:120].split())}" is unclear' if said.strip() else "The response has no verdict"
    return InvalidInput("unclear-verdict", f"{what}. It must be one of {', '.join(VERDICTS)}; or add --verdict.")
