"""The container: JSON, JSON Lines and Python literals, as one value a record."""

import ast
import json
import re
import warnings
from typing import Any

from nersmith.data.records import Place, shorten

type Located = tuple[Any, Place]

_SPACE = re.compile(r"[\s\ufeff]*")
_TOO_DEEP = "it is nested beyond the limit of 200 levels. Annotations need fewer than 10."
_WRAPPERS = ("annotations", "examples", "data", "records", "documents")


class _RepeatedKey(ValueError):
    pass


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _RepeatedKey(
                    f"the key {shorten(key)} stands twice in one object, so one value would be "
                    "lost. Put the values in one list."
                )
            seen.add(key)
    return mapping


_DECODER = json.JSONDecoder(object_pairs_hook=_mapping, strict=False)


def parse_json(text: str, file: str) -> list[Located]:
    """One JSON value, or any number of them in a row, as JSON Lines are."""
    values: list[Located] = []
    line, counted, position = 1, 0, 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        place = Place(file, line)
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            begun = f" It belongs to the value begun on line {line}." * (error.lineno != line)
            raise (place if values else place.at(error.lineno)).error(
                f"this is not valid JSON ({error.msg.removesuffix(' at')}, at line {error.lineno}, "
                f"column {error.colno}).{begun * (not values)} Mend it, or export the file again."
            ) from error
        except RecursionError as error:
            raise place.error(_TOO_DEEP) from error
        except ValueError as error:
            raise place.error(str(error)) from error
        values.append((value, place))
    return _unwrap(values[0][0], file) or values if len(values) == 1 else values


def parse_python(text: str, file: str) -> list[Located]:
    """The one list of examples in Python source, which is parsed and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes such as "\d"
            module = ast.parse(text.lstrip(" \t"))
    except SyntaxError as error:
        problem = f"this is not valid Python or JSON ({error.msg}). Mend the line."
        raise Place(file, error.lineno or 0).error(
            _TOO_DEEP if "nested" in error.msg else problem
        ) from error
    except (RecursionError, MemoryError, ValueError) as error:
        raise Place(file).error(_TOO_DEEP) from error

    found = [
        statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)
        and statement.value is not None
        and _holds_examples(statement.value)
    ]
    assigned = [node for node in module.body if not isinstance(node, ast.Expr)]
    if not found:
        raise Place(file).error("it has no list of examples, such as TRAIN_DATA = [(text, ...)].")
    if len(found) > 1 and assigned:
        raise Place(file, found[1].lineno).error(
            "examples stand both here and further up. Keep one list in the file."
        )
    values = [(_literal(node, file), Place(file, node.lineno)) for node in found]
    if len(found) == 1 and isinstance(found[0], ast.List) and _unwrap(values[0][0], file):
        lines = (Place(file, element.lineno) for element in found[0].elts)
        if found[0].lineno != found[0].end_lineno:
            return list(zip(values[0][0], lines, strict=True))
    return _unwrap(values[0][0], file) or values if len(values) == 1 else values


def parse_cell(cell: Any, place: Place) -> Any:
    """A list or mapping that a table holds as text, in JSON or as Python prints it."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        return cell
    try:
        return _DECODER.decode(cell)
    except ValueError, RecursionError:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
            raise place.error(f"the cell {shorten(cell)} is not a valid list. Mend it.") from error


def _holds_examples(node: ast.expr) -> bool:
    """Whether a text and a collection stand side by side anywhere in the expression."""
    for child in ast.walk(node):
        if isinstance(child, ast.Tuple | ast.List | ast.Dict):
            parts = child.values if isinstance(child, ast.Dict) else child.elts
            if len(parts) > 1 and any(isinstance(part, ast.List | ast.Dict) for part in parts):
                return True
    return False


def _literal(node: ast.expr, file: str) -> Any:
    for child in ast.walk(node):
        if isinstance(child, ast.Call | ast.Name | ast.BinOp | ast.JoinedStr | ast.ListComp):
            raise Place(file, child.lineno).error(
                "this is code, and the file is never run. Write plain strings, numbers and lists."
            )
        if isinstance(child, ast.Dict):
            try:
                _mapping(
                    [(str(key.value), None) for key in child.keys if isinstance(key, ast.Constant)]
                )
            except _RepeatedKey as error:
                raise Place(file, child.lineno).error(str(error)) from error
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError) as error:
        raise Place(file, node.lineno).error(
            "the examples must be plain strings, numbers and lists: the file is never run."
        ) from error


def _unwrap(value: Any, file: str) -> list[Located]:
    """The records in a file's only value, or none if that value is itself a record."""
    if isinstance(value, dict) and not any(
        isinstance(value.get(key), str | dict) for key in ("text", "data", "content", "sentence")
    ):
        value = next((value[key] for key in _WRAPPERS if isinstance(value.get(key), list)), None)
    if not isinstance(value, list | tuple) or (value and isinstance(value[0], str)):
        return []
    located = [(item, Place(file, number, "record")) for number, item in enumerate(value, 1)]
    return located or [(None, Place(file))]
