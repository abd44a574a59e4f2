"""Python's literals, in a file or in a table's cell. They are parsed and never run."""

import ast
import re
import warnings
from typing import Any

from nersmith.data.records import Place, shorten
from nersmith.formats.containers.json_values import (
    DECODER,
    TOO_DEEP,
    Located,
    RepeatedKey,
    as_records,
    unique_keys,
)

# numpy prints an array without commas, and as array([...], dtype=object) inside another value.
_MAY_BE_NUMPY = re.compile(r"""['"\d}\])]\s+['"\d{\[(-]|array\(|np\.|\.\.\.""")
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|,\s*dtype=[^)]*|(?:array|list|np\.\w+)\("""
    r"|[\w.+-]+|\S",
    re.DOTALL,
)
_FENCE = re.compile(r"```[a-zA-Z]*(.*?)```", re.DOTALL)


def parse_python(text: str, file: str) -> list[Located]:
    """The one list of examples in Python source, which is parsed and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes such as "\d"
            module = ast.parse(text.lstrip(" \t"))
    except SyntaxError as error:
        problem = f"this is not valid Python or JSON ({error.msg}). Mend the line."
        raise Place(file, error.lineno or 0).error(
            TOO_DEEP if "nested" in error.msg else problem
        ) from error
    except (RecursionError, MemoryError, ValueError) as error:
        raise Place(file).error(TOO_DEEP) from error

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
    records, node = as_records(values), found[0]
    if records is not values and isinstance(node, ast.List) and node.lineno != node.end_lineno:
        lines = (Place(file, element.lineno) for element in node.elts)
        return list(zip(values[0][0], lines, strict=True))
    return records


def parse_cell(cell: str, place: Place) -> Any:
    """A list or mapping held as text: JSON, fenced or not, or as Python and numpy print it."""
    cell = (
        fenced[1] if cell.startswith("```") and (fenced := _FENCE.match(cell)) else cell
    ).strip()
    try:
        return DECODER.decode(cell)
    except RepeatedKey as error:
        raise place.error(str(error)) from error
    except ValueError, RecursionError:
        source = _with_commas(cell, place) if _MAY_BE_NUMPY.search(cell) else cell
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(source)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise place.error(f"{shorten(cell)} is not a valid list. Mend it.") from error


def _with_commas(cell: str, place: Place) -> str:
    parts = ["("]
    for token in _TOKEN.findall(cell):
        if token == "...":
            raise place.error(
                "numpy has shortened a list with '...'. Save the data as Parquet or JSON Lines."
            )
        if "dtype=" in token and token[0] == ",":
            continue
        if parts[-1] not in "([{,:" and token not in ")]},:":
            parts.append(",")
        parts.append("(" if token.endswith("(") and token[0].isalpha() else token)
    return " ".join(parts[1:])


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
                unique_keys(
                    [(str(key.value), None) for key in child.keys if isinstance(key, ast.Constant)]
                )
            except RepeatedKey as error:
                raise Place(file, child.lineno).error(str(error)) from error
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError) as error:
        raise Place(file, node.lineno).error(
            "the examples must be plain strings, numbers and lists: the file is never run."
        ) from error
