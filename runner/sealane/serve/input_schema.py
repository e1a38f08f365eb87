"""The JSON Schema that a lane declares for its input."""

import copy
import functools
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from sealane.base.documents import parse_json
from sealane.base.errors import InputError
from sealane.base.files import display_path, read_text
from sealane.base.patterns import Pattern
from sealane.base.text import brief
from sealane.model.lane import Lane

Schema: TypeAlias = dict[str, Any]
Place: TypeAlias = tuple[str | int, ...]

_MOST_VIOLATIONS = 20
_OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")
_CHOICES = ("anyOf", "oneOf")


def load_schema(lane: Lane) -> "InputSchema":
    declared, where = lane.spec.decider.input_schema, f"{display_path(lane.file)}: input_schema"
    document: Any = declared
    if isinstance(declared, str):
        where = display_path(lane.folder / declared)
        document = parse_json(read_text(lane.folder / declared), where)
    try:
        return InputSchema(document)
    except SchemaError as error:
        raise InputError(f"{where}: not a JSON Schema, at {error.json_path}: {error.message[:200]}") from None
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
    except RecursionError:
        raise InputError(f"{where}: a `$ref` leads back to itself, or the schema is too deep.") from None


class InputSchema:
    """A lane's schema, in which an object that says nothing of further keys is closed.

    That rule is applied by `Position` and not by editing the schema, where it would set the parts of an `allOf`
    against each other.
    """

    def __init__(self, document: Any) -> None:
        if not isinstance(document, dict):
            raise ValueError('the schema must be an object, such as {"type": "string"}.')
        dialect = document.get("$schema")
        kind = (
            validator_for(document, Draft202012Validator)
            if isinstance(dialect, str)
            else Draft202012Validator
        )
        kind.check_schema(document)
        self.draft: str | None = None if kind is Draft202012Validator else dialect  # None is MCP's default
        self._dialect = specification_with(dialect or "", default=DRAFT202012)
        self._document = {key: copy.deepcopy(value) for key, value in document.items() if key != "$id"}
        # An empty registry fetches nothing, where the library's default would follow a URL.
        self._validator = _with_timed_patterns(kind, self._evaluated)(self._document, registry=Registry())
        self._resolver = Registry().resolver_with_root(self._dialect.create_resource(self._document))
        for schema in self._every_schema(self._document):
            schema.pop("$schema", None)  # The library would turn to its own validator, with no time limit.
            if "$id" in schema or "$dynamicRef" in schema or "$recursiveRef" in schema:
                raise ValueError('only a plain `$ref` within the schema is followed, such as "#/$defs/item".')
            list(self.parts(schema))  # A reference that is broken or circular fails here, and not in a call.

    def _every_schema(self, schema: Any) -> Iterator[Schema]:
        if isinstance(schema, dict):
            yield schema
            for inner in self._dialect.subresources_of(schema):
                yield from self._every_schema(inner)

    def _referent(self, schema: Schema) -> Any:
        try:
            return self._resolver.lookup(schema["$ref"]).contents if "$ref" in schema else True
        except Unresolvable:
            raise ValueError(
                f"`$ref` {brief(schema['$ref'])} is not in this schema, and nothing is fetched. Put it under `$defs`."
            ) from None

    def parts(self, schema: Any, *value: Any) -> Iterator[Schema]:
        """The schema and all that it is composed of. Given a value, a choice counts only the forms that it fits."""
        if not isinstance(schema, dict):
            return
        yield schema
        inner = [self._referent(schema), *schema.get("allOf", ())]
        for keyword in _CHOICES:
            forms = schema.get(keyword, [])
            inner += [form for form in forms if value and self._fits(form, *value)] or forms
        if "if" in schema:
            taken = (
                ("then", "else") if not value else ("then" if self._fits(schema["if"], *value) else "else",)
            )
            inner += [schema.get(keyword) for keyword in taken]
        inner += schema.get("dependentSchemas", {}).values()
        for part in inner:
            yield from self.parts(part, *value)

    def _fits(self, schema: Any, value: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))

    def _evaluated(self, schema: Any, value: dict[str, Any]) -> Iterator[str]:
        """The keys that the schema's own `unevaluatedProperties` passes over."""
        if not isinstance(schema, dict):
            return
        yield from value if "additionalProperties" in schema else _declared_keys(schema, value)
        inner = [
            self._referent(schema),
            *(form for key in ("allOf", *_CHOICES) for form in schema.get(key, ())),
        ]
        inner += [part for key, part in schema.get("dependentSchemas", {}).items() if key in value]
        if "if" in schema:
            inner += [schema["if"], schema.get("then" if self._fits(schema["if"], value) else "else")]
        for part in inner:
            if isinstance(part, dict) and self._fits(part, value):
                yield from value if "unevaluatedProperties" in part else self._evaluated(part, value)

    def position(self, value: Any) -> "Position":
        return Position(self, [self._document], value)

    def violations(self, value: Any) -> Iterator[tuple[Place, str, bool]]:
        """Each one's place, its description, and whether it is about unknown keys.

        The words are ours, since the library's quote the input and change with its version.
        """
        errors = (cause for error in self._validator.iter_errors(value) for cause in _causes(error))
        for error in islice(errors, _MOST_VIOLATIONS):
            if error.validator in _CHOICES:
                text = "does not fit exactly one of the forms that the lane's schema allows"
            else:
                text = f"the lane's schema asks for {error.validator or 'nothing'}: {brief(error.validator_value, 120)}"
            yield tuple(error.absolute_path), text, error.validator in _OTHER_KEYS

    @property
    def takes_text(self) -> bool:
        return self._takes_text(self._document)

    def _takes_text(self, schema: Any) -> bool:
        if not isinstance(schema, dict):
            return bool(schema)
        return (
            "string" in schema.get("type", "object" if "properties" in schema else "string")
            and any(isinstance(option, str) for option in schema.get("enum", [schema.get("const", "")]))
            and all(map(self._takes_text, [self._referent(schema), *schema.get("allOf", ())]))
            and all(any(map(self._takes_text, schema.get(keyword, [True]))) for keyword in _CHOICES)
        )

    def published(self, pointer: str) -> Schema:
        """The schema as clients see it, at `pointer` in a larger one. It shows the closing where that is exact."""
        document = copy.deepcopy(self._document)
        schemas = list(self._every_schema(document))
        is_composed = any(
            "allOf" in schema or "not" in schema or (_is_object(schema) and len(list(self.parts(schema))) > 1)
            for schema in schemas
        )
        for schema in schemas:
            if re.match("#(/|$)", schema.get("$ref", "")):
                schema["$ref"] = pointer + schema["$ref"][1:]
            if _is_object(schema) and not is_composed and not any(key in schema for key in _OTHER_KEYS):
                schema["additionalProperties"] = False
        return document


class Position:
    """What the schema says of one value inside the input."""

    def __init__(self, schema: InputSchema, declared: list[Any], value: Any) -> None:
        self._schema = schema
        is_scalar = not isinstance(value, dict | list)
        self._parts = [] if is_scalar else [part for one in declared for part in schema.parts(one, value)]

    def allows(self, key: str) -> bool:
        return not any(map(_is_object, self._parts)) or any(one is not False for one in self._of_key(key))

    def inside(self, step: str | int, value: Any) -> "Position":
        declared = self._of_key(step) if isinstance(step, str) else self._of_item(step)
        return Position(self._schema, declared, value)

    def _of_key(self, key: str) -> list[Any]:
        named = [part["properties"][key] for part in self._parts if key in part.get("properties", ())]
        patterns = (pair for part in self._parts for pair in part.get("patternProperties", {}).items())
        named += [schema for pattern, schema in patterns if _pattern(pattern).search(key)]
        return named or [part[keyword] for part in self._parts for keyword in _OTHER_KEYS if keyword in part]

    def _of_item(self, index: int) -> list[Any]:
        declared = []
        for part in self._parts:
            first, rest = part.get("prefixItems", []), part.get("items", part.get("unevaluatedItems"))
            if isinstance(rest, list):  # as drafts before 2020 wrote it
                first, rest = rest, part.get("additionalItems")
            declared.append(first[index] if index < len(first) else rest)
        return declared


_pattern = functools.cache(Pattern)


def _declared_keys(schema: Schema, value: dict[str, Any]) -> list[str]:
    patterns = list(map(_pattern, schema.get("patternProperties", ())))
    return [
        key for key in value if key in schema.get("properties", ()) or any(p.search(key) for p in patterns)
    ]


def _with_timed_patterns(kind: Any, evaluated: Callable[[Schema, Any], Iterable[str]]) -> Any:
    """The validator, with its patterns under a time limit. The library's `re` would hang on one that backtracks."""

    def pattern(validator: Any, source: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
        if isinstance(value, str) and not _pattern(source).search(value):
            yield ValidationError("no match")

    def pattern_properties(validator: Any, patterns: Schema, value: Any, schema: Schema) -> Iterator[Any]:
        for source, inner in patterns.items() if isinstance(value, dict) else ():
            for key in filter(_pattern(source).search, value):
                yield from validator.descend(value[key], inner, path=key, schema_path=source)

    def other_keys(keyword: str, validator: Any, rule: Any, value: Any, schema: Schema) -> Iterator[Any]:
        """The library's own check, on a schema that spells out the keys that the patterns match."""
        if isinstance(value, dict):
            known = (_declared_keys if keyword == "additionalProperties" else evaluated)(schema, value)
            spelled_out = {"properties": dict.fromkeys(known, True), keyword: rule}
            yield from kind.VALIDATORS[keyword](validator, rule, value, spelled_out)

    timed: dict[str, Any] = {"pattern": pattern, "patternProperties": pattern_properties}
    timed |= {key: functools.partial(other_keys, key) for key in _OTHER_KEYS if key in kind.VALIDATORS}
    return extend(kind, timed)  # type: ignore[no-untyped-call]


def _is_object(schema: Schema) -> bool:
    return "object" in schema.get("type", ()) or "properties" in schema or "patternProperties" in schema


def _causes(error: ValidationError) -> Iterator[ValidationError]:
    """Where only one form of a choice has the value's type, that form's errors say the most."""
    mistyped = {
        cause.schema_path[0] for cause in error.context if cause.validator == "type" and not cause.path
    }
    causes = [cause for cause in error.context if cause.schema_path and cause.schema_path[0] not in mistyped]
    if len({cause.schema_path[0] for cause in causes}) != 1:
        yield error
        return
    for cause in causes:
        yield from _causes(cause)
