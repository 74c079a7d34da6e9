"""Reads TOML and JSON tables into frozen dataclasses, with errors that name the field."""

import dataclasses
import math
import os
import re
import tomllib
import types
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from nakmuay.errors import InputError, require_choice, require_count, require_number, shown
from nakmuay.files import decode

T = TypeVar("T")

MAX_TOML_BYTES = 16_000_000


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path} is larger than {MAX_TOML_BYTES // 10**6} MB.")
        text = decode(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error


def find(what: str, name_or_path: str | Path, shipped: Path) -> Path:
    """The TOML file meant by a path, or by the name of one in the `shipped` folder."""
    path, names = Path(name_or_path), sorted(file.stem for file in shipped.glob("*.toml"))
    if path.suffix.lower() != ".toml" and (str(path) in names or not os.path.isfile(path)):
        return shipped / f"{require_choice(what, str(name_or_path), names)}.toml"
    return path


def load(kind: type[T], what: str, name_or_path: str | Path, shipped: Path, newest: int) -> tuple[T, Path]:
    """Read the TOML file that `find` finds. Also returns its path."""
    path = find(what, name_or_path, shipped)
    table = read_toml(path)
    try:
        if not table:
            raise InputError("The file is empty.")
        check_format(what, table.get("format", 1), newest)
        return build(kind, table), path
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def check_format(what: str, found: object, newest: int) -> None:
    """Refuse a file whose format version this release does not know."""
    if require_count(f"A {what}'s format", found, 1) > newest:
        raise InputError(
            f"This {what} has format {shown(found)}; the newest that this nakmuay reads is {newest}. "
            "Upgrade nakmuay if the file came from a later release."
        )


def build(kind: type[T], table: object, where: str = "") -> T:
    """Make the dataclass `kind` from a parsed table, refusing unknown, missing and mistyped fields."""
    if not isinstance(table, Mapping):
        raise InputError(f"{where or 'The top level'} must be a table, not {shown(table)}.")
    hints = typing.get_type_hints(kind)
    fields = dataclasses.fields(typing.cast(Any, kind))
    prefix = f"{where}." if where else ""
    for key in table:
        require_choice(f"field of [{where}]" if where else "field", key, [field.name for field in fields])
    left_out = {}
    for field in fields:
        required = field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
        if required and field.name not in table:
            # `plain` leaves out what is None.
            if type(None) not in typing.get_args(hints[field.name]):
                raise InputError(f"The field {prefix}{field.name} is missing.")
            left_out[field.name] = None
    return kind(**left_out, **{key: convert(hints[key], value, prefix + key) for key, value in table.items()})


def convert(hint: Any, value: object, where: str) -> Any:
    """Check one parsed value against a type annotation and return it as that type."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return value
    if origin in (types.UnionType, typing.Union):
        return None if value is None else convert(arguments[0], value, where)
    if origin is Literal:
        return require_choice(where, value, arguments)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return build(hint, value, where)
    if origin is tuple:
        return _convert_list(arguments, value, where)
    if origin is dict and isinstance(value, Mapping):
        return {key: convert(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    if hint is float:
        return require_number(where, value)
    if hint is int:
        return require_count(
            where, int(value) if isinstance(value, float) and value.is_integer() else value, -math.inf
        )
    if type(value) is hint:
        return value
    wanted = {str: "text", bool: "true or false"}.get(hint, "a table")
    raise InputError(f"{where} must be {wanted}, not {shown(value)}.")


def _convert_list(hints: tuple[Any, ...], value: object, where: str) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{where} must be a list, not {shown(value)}.")
    if hints[-1] is Ellipsis:
        hints = hints[:1] * len(value)
    if len(value) != len(hints):
        raise InputError(f"{where} must have {len(hints)} values, not {len(value)}.")
    pairs = enumerate(zip(hints, value, strict=True))
    return tuple(convert(hint, item, f"{where}[{index}]") for index, (hint, item) in pairs)


def plain(instance: Any) -> dict[str, Any]:
    """The inverse of `build`. Fields that are None are left out, since TOML cannot write them."""
    return dataclasses.asdict(
        instance, dict_factory=lambda pairs: {key: value for key, value in pairs if value is not None}
    )


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one, with dotted names."""
    flat = {}
    for key, value in table.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat
