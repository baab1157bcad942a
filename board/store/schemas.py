"""The JSON Schemas of typed messages: the project's in `.agent/schemas/`, then those that come with the tool."""

import json
import os
import re
from typing import Any, NoReturn

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, ValidationError, best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from board.document.model import Post
from board.document.text import gist
from board.errors import InvalidInput
from board.store.links import may_follow
from board.store.place import Place
from board.store.templates import template_path
from board.wording import suggestion

_FILE = re.compile(r"(\w[\w.-]*)\.v(\d{1,6})\.json")


class Schemas:
    def __init__(self, place: Place) -> None:
        in_worktree = os.path.join(place.worktree, ".agent")
        agent_folders = dict.fromkeys((in_worktree, place.agent_folder))
        self._folders = [*(os.path.join(folder, "schemas") for folder in agent_folders), template_path("schemas")]
        self._validators: dict[tuple[str, int], Any] = {}

    def pinned(self, type_: str) -> str:
        """The type with its version: `review.v2` for `review`, if that is the newest."""
        known = self._files()
        if type_ in known:
            return type_
        versions = [name for name in known if name.rpartition(".v")[0] == type_]
        if versions:
            return max(versions, key=lambda name: int(name.rpartition(".v")[2]))
        file = f"{type_}.json" if _FILE.fullmatch(f"{type_}.json") else f"{type_}.v1.json"
        unpinned = [name.rpartition(".v")[0] for name in known]
        hint = suggestion(type_, [*known, *unpinned]) or f" Add it as .agent/schemas/{gist(file, 80)}."
        raise InvalidInput("unknown-type", f"There is no schema for the type {gist(type_, 80)}.{hint}")

    def read_payload(self, text: str) -> Any:
        return _read_json(text, "The payload", "invalid-payload")

    def check(self, pinned: str, payload: Any) -> None:
        """Check a payload against a schema. Raises `InvalidInput`, naming the field."""
        try:
            error = best_match(self._validator(pinned).iter_errors(payload))
        except Unresolvable as missing:
            advice = "Schemas are never fetched: put it in .agent/schemas/ and refer to it by its file name."
            raise InvalidInput("bad-schema", f"The schema {pinned} refers to {missing.ref}. {advice}") from None
        except (ArithmeticError, re.error) as fault:
            raise InvalidInput("invalid-payload", f"The payload cannot be checked against {pinned}: {fault}.") from None
        except RecursionError:
            raise InvalidInput("invalid-payload", f"The payload, or {pinned}, is nested too deeply.") from None
        if error:
            raise InvalidInput("invalid-payload", f"The payload is not a valid {pinned}: {_explained(error)}.")

    def fault_in(self, post: Post) -> str | None:
        """Why a message on the board is invalid here, or None."""
        try:
            self.check(self.pinned(post.fields["type"]), self.read_payload(post.payload_text or ""))
        except InvalidInput as error:
            return error.message.rstrip(".")
        return None

    def _files(self) -> dict[str, str]:
        folders = [folder for folder in reversed(self._folders) if os.path.isdir(folder) and may_follow(folder)]
        paths = [(name, os.path.join(folder, name)) for folder in folders for name in os.listdir(folder)]
        return {name.removesuffix(".json"): path for name, path in paths if _FILE.fullmatch(name) and may_follow(path)}

    def _validator(self, pinned: str) -> Any:
        path = self._files()[pinned]
        version = (path, os.stat(path).st_mtime_ns)
        if version not in self._validators:
            schema = _load(path)
            names_dialect = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
            kind = validator_for(schema, Draft202012Validator) if names_dialect else Draft202012Validator
            try:
                kind.check_schema(schema)
            except SchemaError as error:
                raise InvalidInput("bad-schema", f"{path} is no JSON Schema: {_explained(error)}.") from None
            self._validators[version] = kind(schema, registry=Registry(retrieve=self._sibling))  # type: ignore[call-arg]
        return self._validators[version]

    def _sibling(self, reference: str) -> Resource[Any]:
        """The schema whose file name ends this reference. No other resolves. An `$id` puts its address in front."""
        name = reference.rpartition("/")[2].removesuffix(".json")
        return Resource.from_contents(_load(self._files()[name]), DRAFT202012)


def _read_json(text: str, what: str, code: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is no JSON number")

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        value: dict[str, Any] = {}
        for name, member in pairs:
            if name in value:
                raise ValueError(f'the field "{gist(name, 40)}" is given twice')
            value[name] = member
        return value

    try:
        return json.loads(text, parse_constant=refuse, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(code, f"{what} is not JSON: {error}. Correct it.") from None


def _load(path: str) -> Any:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return _read_json(file.read(), path, "bad-schema")
    except UnicodeDecodeError:
        raise InvalidInput("bad-schema", f"{path} is not UTF-8. Save it as UTF-8.") from None


def _explained(error: ValidationError | SchemaError) -> str:
    field = error.json_path.removeprefix("$").removeprefix(".")
    is_blank = error.validator == "pattern" and error.validator_value == r"\S"
    message = "must not be empty" if is_blank else error.message
    # The message opens with the offending value, which may be long, and ends with what is wrong.
    message = message if len(message) < 200 else f"{message[:60]}…{message[-120:]}"
    return gist(f"{field}: {message}" if field else message, 300)
