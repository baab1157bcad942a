"""What lint reports."""

from typing import Any, NamedTuple


class Finding(NamedTuple):
    """One thing that lint found. `severity` is `error` or `warning`."""

    rule: str
    severity: str
    file: str
    line: int
    message: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class LintReport(NamedTuple):
    """The result of a run of lint.

    `ok` is false if there is an error, or in strict mode any finding. `fixed` names the files mended.
    """

    findings: list[Finding]
    files: list[str]
    ok: bool
    fixed: list[str]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"findings": [finding.to_json() for finding in self.findings]}
