"""Reading and checking the settings in the optional `.agent/board.toml`."""

import os
from typing import Any

from board.document.names import is_name
from board.document.times import read_duration
from board.errors import InvalidInput
from board.store.links import ForeignLink, check_links
from board.wording import suggestion

_SEVERITIES = ("error", "warning", "ignore")


class Settings:
    """Every setting, with its default. Durations are in seconds."""

    lease = 1800.0
    lock_timeout = 10.0
    stale_after = 86400.0
    rate_limit = 60
    auto_claim = True
    hold = 300.0
    wake = True
    wakes_per_hour = 10
    humans: list[str] = []  # noqa: RUF012 - replaced, never changed
    land = True
    remote = ""
    fetch_every = 5.0
    push_every = 3.0
    remote_timeout = 15.0
    rules: dict[str, str] = {}  # noqa: RUF012 - replaced, never changed


_KEYS = [name for name in vars(Settings) if not name.startswith("_")]
_EXAMPLES = {
    float: '"30m"',
    int: "60",
    bool: "true",
    str: '"origin"',
    list: '["Dana"]',
    dict: '{ long-code = "ignore" }',
}


def load_settings(agent_folder: str) -> Settings:
    """Read the settings. Raises `InvalidInput` if anything in the file is wrong."""
    settings, faults = usable_settings(agent_folder)
    if faults:
        raise faults[0]
    return settings


def usable_settings(agent_folder: str) -> tuple[Settings, list[InvalidInput]]:
    """The settings with the default in place of each that is wrong, and what is wrong."""
    path = os.path.join(agent_folder, "board.toml")
    settings, faults = Settings(), []
    try:
        table = _read_table(path)
    except InvalidInput as fault:
        return settings, [fault]
    for key, value in table.items():
        try:
            setattr(settings, key, _checked(path, key, value))
        except InvalidInput as fault:
            faults.append(fault)
    return settings, faults


def _read_table(path: str) -> dict[str, Any]:
    if not os.path.exists(path):
        return {}
    import tomllib

    try:
        check_links(path)
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except ForeignLink as error:
        raise InvalidInput("bad-settings", error.message) from None
    except UnicodeDecodeError:
        raise InvalidInput("bad-settings", f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInput("bad-settings", f"{path}: {error}. Correct it, or delete the file.") from None


def _checked(path: str, key: str, value: Any) -> Any:
    if key not in _KEYS:
        hint = suggestion(key, _KEYS) or f" The settings are: {', '.join(_KEYS)}."
        raise InvalidInput("bad-settings", f"{path}: there is no setting {key}.{hint}")
    expected = type(getattr(Settings, key))
    if expected is float and type(value) in (str, int, float):
        try:
            value = read_duration(value)
        except InvalidInput as error:
            raise InvalidInput("bad-settings", f"{path}: {key}: {error}") from None
    least = 1 if key == "lease" else 0
    if type(value) is not expected or (expected in (int, float) and value < least):
        raise InvalidInput("bad-settings", f"{path}: write {key} like this: {key} = {_EXAMPLES[expected]}")
    if key == "humans" and not all(isinstance(name, str) and is_name(name) for name in value):
        raise InvalidInput("bad-settings", f"{path}: write {key} like this: {key} = {_EXAMPLES[list]}")
    if key == "rules":
        _check_severities(path, value)
    return value


def _check_severities(path: str, rules: dict[str, Any]) -> None:
    for rule, severity in rules.items():
        if severity not in _SEVERITIES:
            raise InvalidInput("bad-settings", f'{path}: set the rule {rule} to "error", "warning" or "ignore".')
