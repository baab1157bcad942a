"""Reads a response's verdict, and never guesses: a failure must not be taken for a pass."""

import re

from board.errors import InvalidInput
from board.importing.forms import MAX_PHRASE_LENGTH, Form, words_of

PASSING = "ALL PASSING"
ISSUES = "ISSUES FOUND"
HELP = "NEED HELP"
_VERDICTS = (PASSING, ISSUES, HELP)
_MAX_QUOTED_LENGTH = 120

# The label of a verdict on the whole work, such as `Overall Status`, and of any verdict, such as `Unit test result`.
_OVERALL_LABEL = r"(?:overall|final|integration) (?:status|verdict|result)|verdict|overall"
_ANY_LABEL = r"(?:\w+ ){0,2}(?:status|result)"

# These patterns are for a statement as it was written.

# `- [x] ALL PASSING`
_TICKED_BOX = r"(?m)^[\s*+-]{0,8}\[[xX]\](.*)"
_END_OF_CLAUSE = r" [-|] |[—–:;,.!(\n]"
# A `?`, a warning sign, or text that is struck out.
_BAD_SIGNS = r"[?❌⚠🚫✗✘]|~~"
# `12/12` or `12 of 12`, and `11/12`.
_ALL_OF_THEM = r"\b(\d+) ?(?:/|of) ?\1\b"
_SOME_OF_THEM = r"\b(\d+) ?(?:/|of) ?(?!\1\b)\d+\b"

# These are for its words: in lower case, and without punctuation.

# `no issues found` or `0 failures`.
_NOTHING_WRONG = (
    r"\b(?:no|0|zero|without|none|nothing|no longer) (?:new |tests? )?(?:issues?|problems?|fail\w*|errors?|help)"
    r"(?: (?:found|needed))?"
)
# `passed`, `all 12 tests are passing`, `green 12 tests` or `everything passes`.
_PASS = (
    r"(?:all )?(?:[1-9]\d* )?(?:(?:tests?|checks?) )?(?:are )?(?:pass(?:ing|ed|es)?|green)"
    r"(?: \d+(?: tests)?(?: pass\w*)?)?|everything (?:is )?(?:pass\w*|green)"
)
# `10 tests passed`, and `2 failed`.
_COUNT_OF_PASSES = r"\d+ (?:tests )?pass"
_COUNT_OF_FAILURES = r"\b[1-9]\d* (?:tests? )?fail"
# `not all tests pass` or `no tests are passing`.
_NOT_PASSING = r"\bnot (?:\w+ ){0,3}pass\w*|\bno tests (?:are )?pass\w*"
# Those, and `issues were found`, `found two issues` or `failing`.
_HAS_ISSUES = rf"{_NOT_PASSING}|\b(?:issues?|problems?) (?:were )?found|\bfound (?:\w+ )?issues?|\bfail"
_NEEDS_HELP = r"(?<!not )\bneeds? (?:\w+ )?help|\bhelp needed"
# The trouble may be over, as in `issues found and fixed`.
_MAY_BE_OVER = r"\bfix|\bresolv|\bnot fail"
# Any word that takes something back from a pass.
_CAVEAT = (
    r"\b(?:except\w*|but|however|although|though|apart|aside|besides|other than|only|not|no|never|almost|mostly"
    r"|should|if|unless|until|yet|so far|locally|exclud\w*|ignor\w*|skip\w*|flak\w*|pending|untested"
    r"|partial\w*|some|fail\w*|error\w*|issues?|problems?|bugs?|help|broken?|crash\w*"
    r"|hangs?|time[sd]? ?out|regress\w*|red|missing|blocked)\b"
)


def verdict_of(response: Form) -> str:
    """The response's verdict. Raises `InvalidInput` if the response gives none, or its lines disagree."""
    overall = [_statement_in(value) for value in response.fields(_OVERALL_LABEL)]
    others = [_statement_in(value) for value in response.fields(_ANY_LABEL)]
    statements = overall or others
    readings = [_classify(statement) for statement in statements]
    verdicts = {verdict for verdict in readings if verdict}
    if not verdicts:
        raise _unclear(statements[0] if statements else "")
    # Among lesser statements an unclear one is passed over, but every overall one must be clear.
    if len(verdicts) > 1 or (overall and None in readings):
        raise _unclear(" / ".join(statements))
    verdict = verdicts.pop()
    if verdict == PASSING:
        _check_no_caveat(others, first_statement=statements[0])
    return verdict


def read_verdict(said: str) -> str:
    """The verdict in one statement. Raises `InvalidInput` if it is unclear."""
    if verdict := _classify(said):
        return verdict
    raise _unclear(said)


def _check_no_caveat(statements: list[str], first_statement: str) -> None:
    for statement in statements:
        if _has_caveat(statement):
            raise _unclear(statement if statement == first_statement else f"{first_statement} / {statement}")


def _classify(statement: str) -> str | None:
    """The verdict, or None if the statement is unclear."""
    words = _telling_words(statement)
    first_clause = re.split(_END_OF_CLAUSE, statement.strip(" -*_"))[0]
    opening_words = _telling_words(first_clause)
    named = [verdict for verdict in _VERDICTS if verdict.lower() in words]
    if opening_words.upper() in (ISSUES, HELP) and len(named) == 1:
        return named[0]
    # `10 passed, 2 failed` opens like a pass.
    counts_failures = re.search(_COUNT_OF_FAILURES, words) and not named
    if not counts_failures and (re.fullmatch(_PASS, words) or re.fullmatch(_PASS, opening_words)):
        return None if _has_caveat(statement) else PASSING
    if "?" in statement or _speaks_of_passing(words) or re.search(_MAY_BE_OVER, words):
        return None
    has_issues = re.search(_HAS_ISSUES, words)
    needs_help = re.search(_NEEDS_HELP, words)
    if has_issues and not needs_help:
        return ISSUES
    if needs_help and not has_issues:
        return HELP
    return None


def _speaks_of_passing(words: str) -> bool:
    """Whether the words mention passing, other than to deny it or to count the passes."""
    if re.search(_COUNT_OF_PASSES, words):
        return False
    without_denials = re.sub(_NOT_PASSING, "", words)
    return re.search(r"\bpass", without_denials) is not None


def _has_caveat(statement: str) -> bool:
    return bool(
        re.search(_BAD_SIGNS, statement)
        or re.search(_CAVEAT, _telling_words(statement))
        or re.search(_SOME_OF_THEM, statement[:MAX_PHRASE_LENGTH])
    )


def _telling_words(statement: str) -> str:
    """The words, less those that only say that nothing is wrong: `12/12 pass, no errors` gives `12 pass`."""
    text = statement[:MAX_PHRASE_LENGTH].lower()
    text = text.replace("n't", " not").replace("n’t", " not")
    text = re.sub(_ALL_OF_THEM, r"\1", text)
    words = re.sub(_NOTHING_WRONG, " ", words_of(text))
    return " ".join(words.split())


def _statement_in(value: str) -> str:
    """The part of a field that states the verdict: the ticked ones of a list of boxes, or else the first paragraph."""
    ticked = re.findall(_TICKED_BOX, value)
    if ticked or "[ ]" in value:
        return " / ".join(ticked)
    first_paragraph, _, _ = value.partition("\n\n")
    return first_paragraph


def _unclear(statement: str) -> InvalidInput:
    if statement.strip():
        quoted = " ".join(statement[:_MAX_QUOTED_LENGTH].split())
        problem = f'The verdict "{quoted}" is unclear'
    else:
        problem = "The response has no verdict"
    return InvalidInput("unclear-verdict", f"{problem}. It must be one of {', '.join(_VERDICTS)}; or add --verdict.")
