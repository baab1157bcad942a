"""Runs every rule on a file, and gives each problem its severity."""

from collections.abc import Mapping
from types import ModuleType

from board.document.text import NotText
from board.errors import InvalidInput
from board.lint import form, layout, protocol, record, structure
from board.lint.findings import Finding
from board.lint.model import Rule, Subject
from board.wording import suggestion


def _rules_in(*modules: ModuleType) -> dict[str, Rule]:
    """By name, every function that has `@rule` in these modules, in the order in which they stand."""
    rules = {}
    for module in modules:
        for value in vars(module).values():
            if isinstance(value, Rule):
                rules[value.name] = value
    return rules


_RULES_OF_FORM = _rules_in(structure, form, protocol)
RULES = _rules_in(record, layout) | _RULES_OF_FORM
# Warnings that `--complete` turns into errors.
_ERRORS_WHEN_COMPLETE = ("no-author", "unclear-time", "unread-headers")


def check_rule_names(severities: Mapping[str, str]) -> None:
    """Refuse settings that name a rule which does not exist."""
    for name in severities:
        if name not in RULES:
            hint = suggestion(name, list(RULES)) or " The manual's page on rules lists them."
            raise InvalidInput("bad-settings", f".agent/board.toml: there is no rule {name}.{hint}")


def lint(subject: Subject, file: str, severities: Mapping[str, str]) -> list[Finding]:
    """The findings in the order of their lines. `severities` are the project's settings, by rule."""
    findings = []
    beyond_mending = layout.lines_beyond_mending(subject)
    for rule in RULES.values():
        severity = severities.get(rule.name, _default_severity(rule, subject))
        if severity == "ignore":
            continue
        for line, problem in rule.check(subject):
            if line in beyond_mending and rule.name in _RULES_OF_FORM:
                continue
            message = f"{problem}; {rule.remedy}"
            findings.append(Finding(rule=rule.name, severity=severity, file=file, line=line, message=message))
    return sorted(findings, key=lambda finding: finding.line)


def _default_severity(rule: Rule, subject: Subject) -> str:
    if subject.complete and rule.name in _ERRORS_WHEN_COMPLETE:
        return "error"
    return rule.severity


def unreadable(error: NotText, file: str) -> Finding:
    """The finding for a file that is not text. No setting lowers it, since nothing else in the file was checked."""
    rule = record.not_text
    message = f"this line {error.cause}; {rule.remedy}"
    return Finding(rule=rule.name, severity=rule.severity, file=file, line=error.line, message=message)
