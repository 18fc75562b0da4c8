"""What people type in YAML, as pydantic types. Each has its check, its message and its schema."""

import math
import numbers
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetPydanticSchema,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from prior_influence.errors import InputError, did_you_mean

T = TypeVar("T")

NAME = "[A-Za-z0-9_-]{1,60}"
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?")
_POWER = re.compile(r"(\d{1,3}) *(?:\^|\*\*) *(\d{1,2})")
_NUMERAL = {"type": ["number", "string"], "pattern": r"^ *[-+]?[0-9.][0-9._eE+*^ -]*$"}


class Refusal(ValueError):
    """A bad value. Its arguments are the value and the remedy, and pydantic adds the key."""


class Typed(str):
    """Text that YAML would have read as something else, such as `no` or `2026_01`."""

    meaning: object = None


class Quoted(str):
    """Text that was written in quotes. A user's function gets it as text, whatever it reads as."""


def as_quoted(value: Any) -> Any:
    """The value, with all the text in it marked as quoted."""
    if isinstance(value, dict):
        return {key: as_quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_quoted, value))
    return Quoted(value) if isinstance(value, str) else value


def as_number(value: object) -> int | float | None:
    """The number meant, as an int if it is whole. YAML leaves `1e6` and `2^12` as text.

    >>> [as_number(value) for value in ["1e6", 1.0, "1_000", "2^12", "1e-3", "ten", True]]
    [1000000, 1, 1000, 4096, 0.001, None, None]
    """
    if isinstance(value, str) and len(value) < 100:
        if power := _POWER.fullmatch(value.strip()):
            value = int(power[1]) ** int(power[2])
        elif _NUMBER.fullmatch(value := value.strip()):
            value = int(value) if value.replace("_", "").isdecimal() else float(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    real = cast(float, value)
    if not -1e300 < real < 1e300:
        return None
    return int(real) if real == int(real) else float(real)


def _has_leading_zero(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[-+]?0\d+", value))


def _check_zeros(value: object) -> None:
    if _has_leading_zero(value):
        raise Refusal(value, "has a leading zero. Write a number with none, and with no comma.")


def _bounded(value: object, low: float, high: float) -> float:
    _check_zeros(value)
    if (number := as_number(value)) is None:
        raise Refusal(value, "is not a number. Write one such as 2, 0.5 or 1e-3.")
    if not low <= number <= high:
        raise Refusal(value, f"is out of range. Use a number from {low:g} to {high:g}.")
    return float(number)


def between(low: float, high: float) -> Any:
    schema = _NUMERAL | {"minimum": low, "maximum": high}
    return _type(lambda value: _bounded(value, low, high), schema)


def vector(low: float, high: float, lengths: range) -> Any:
    def check(value: object) -> tuple[float, ...]:
        if len(items := as_tuple(value)) not in lengths:
            wanted = f"at most {lengths[-1]}" if len(lengths) > 1 else lengths[0]
            raise Refusal(list(items), f"has {len(items)} entries. Use {wanted}.")
        return tuple(_bounded(item, low, high) for item in items)

    return _type(check, {"anyOf": [_NUMERAL, {"type": "array", "items": _NUMERAL}]})


def whole_number(low: int, high: int) -> Any:
    def check(value: object) -> int:
        _check_zeros(value)
        if not isinstance(number := as_number(value), int) or not low <= number <= high:
            raise Refusal(value, f"cannot be used. Write a whole number from {low} to {high:g}.")
        return number

    return _type(check, _NUMERAL | {"minimum": low, "maximum": high, "multipleOf": 1})


def one_of(*options: str) -> Any:
    def check(value: object) -> str:
        if (word := _text(value)) not in options:
            raise Refusal(value, f"is not defined. {did_you_mean(word, options)}")
        return word

    return _type(check, {"enum": list(options)})


def parsed_by(parse: Callable[[object], object], **schema: object) -> Any:
    """The type of a rule that `parse` reads, with that function's own messages."""

    def check(value: object) -> object:
        _check_zeros(value)
        return parse(value if (number := as_number(value)) is None else number)

    return _type(
        check,
        {"type": ["number", "string"], **schema},
        lambda rule: as_number(str(rule)) or str(rule),
    )


def _type(
    check: Callable[[object], object],
    schema: Mapping[str, object],
    written: Callable[[Any], object] = lambda value: value,
) -> GetPydanticSchema:
    """An annotation that holds a type's validator, its JSON schema, and how it is written out."""
    parts = PlainValidator(check), WithJsonSchema(dict(schema)), PlainSerializer(written)
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(Annotated[Any, *parts]))


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Refusal(value, "is not text. Write one value, in quotes.")
    return str(value)


def _flag(value: object) -> bool:
    word = str(value.meaning if isinstance(value, Typed) else value).lower()
    if word not in ("true", "false"):
        raise Refusal(value, "is neither true nor false. Write one of these.")
    return word == "true"


def parameter(value: object) -> Any:
    """A law's parameter in one form, so that `1`, `1.0` and `1e0` mean the same."""
    if isinstance(value, list | tuple):
        return list(map(parameter, value))
    if isinstance(value, Mapping):
        return {key: parameter(item) for key, item in _entries(value).items()}
    if not isinstance(value, str | int | float | None):
        raise Refusal(value, "is not a number, text or a list. Put it in quotes.")
    if isinstance(value, Quoted):
        return value
    if _has_leading_zero(value) or ":" in str(value):  # a code such as 007, or a time
        return str(value)
    if isinstance(value, Typed) and isinstance(value.meaning, int | float):
        value = value.meaning
    elif str(value).lower() in (".inf", "-.inf"):  # as --config leaves them
        return -math.inf if str(value).startswith("-") else math.inf
    return value if (number := as_number(value)) is None else number


def argument(value: object) -> Any:
    """A function's parameter. `1.0` stays a float, which to scikit-learn is not the same as `1`."""
    if isinstance(value, list | tuple):
        return list(map(argument, value))
    if isinstance(value, Mapping):
        return {str(key): argument(item) for key, item in value.items()}
    found = parameter(value)
    is_float = isinstance(value, float) or "." in str(value)
    return float(found) if is_float and type(found) is int else found


def as_tuple(value: object) -> tuple[object, ...]:
    """A list as a tuple. A lone value stands for a list of one."""
    if value == []:
        raise Refusal(value, "is empty. List at least one value.")
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _as_axis(value: object) -> tuple[object, ...]:
    if isinstance(value, str) and "," in value:
        raise Refusal(value, "has a comma. Put a list in [brackets], and write decimals as 0.5.")
    return as_tuple(value)


def _existing(name: str) -> str:
    if not (path := Path(name).expanduser()).is_file():
        raise Refusal(name, "is not a file. Give its path from the working folder.")
    return str(path)


def _entries(value: object) -> dict[str, Any]:
    """A map without its null entries, which is how a second config file removes a key."""
    if not isinstance(value, Mapping):
        raise Refusal(value, "is not a map. Write `key: value` pairs, with a space after the `:`.")
    return {str(key): item for key, item in value.items() if item is not None}


def _named(value: object) -> dict[str, Any]:
    """Names that are safe in a path and in LaTeX, in sorted order."""
    found = dict(sorted(_entries(value).items()))
    folded: dict[str, str] = {}
    for name in found:
        if not re.fullmatch(NAME, name):
            raise Refusal(name, "is not a name. Use up to 60 letters (A-Z), digits, _ and -.")
        if (twin := folded.setdefault(name.lower(), name)) != name:
            raise Refusal(name, f"differs from {twin!r} only in case. Rename one of them.")
    return found


Text = Annotated[str, _type(_text, {"type": ["string", "number"]})]
Flag = Annotated[bool, _type(_flag, {"type": "boolean"})]
Real = Annotated[float, between(-1e15, 1e15)]
Positive = Annotated[float, between(1e-30, 1e30)]
File = Annotated[Text, AfterValidator(_existing)]
Listed = Annotated[tuple[T, ...], BeforeValidator(as_tuple)]
AnyNumberOf = Annotated[tuple[T, ...], BeforeValidator(lambda v: () if v == [] else as_tuple(v))]
# A set, so that order and repeats change nothing.
Axis = Annotated[
    tuple[T, ...], BeforeValidator(_as_axis), AfterValidator(lambda v: tuple(sorted(set(v))))
]
Labels = Annotated[dict[str, Text], BeforeValidator(_entries)]  # in the order that they were given
Named = Annotated[dict[str, T], BeforeValidator(_named)]


class Entry(BaseModel):
    """A map with known keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, value: object) -> dict[str, Any]:
        found = _entries(value)
        known = {field.alias or key: field for key, field in cls.model_fields.items()}
        for key in map(str, cast(Mapping[object, object], value)):
            if key in known or cls.model_config["extra"] == "allow":
                continue
            if key not in found and re.search(r"[:=]|^\d", key):
                raise Refusal(key, "has no value. Write `key: value`, and put lists in [brackets].")
            raise Refusal(key, f"is not a known key. {did_you_mean(key, known)}")
        for key, field in known.items():
            if field.is_required() and key not in found:
                raise InputError(f"the key {key!r} is missing. Add it.")
        return found
