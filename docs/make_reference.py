"""Write docs/reference.md from the source: python docs/make_reference.py"""

import argparse
import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from nersmith import api
from nersmith.cli import COMMANDS

TARGET = Path(__file__).with_name("reference.md")
SOURCE = Path(__file__).parents[1] / "src/nersmith"
WORKFLOW_STEPS = ("stamp", "prepare", "finish", "check")
# By what users import them from: each file, with the one name that is public, or None for all.
PYTHON = {
    "nersmith": {"api.py": None, "runtime/docs.py": "page", "ner_model.py": None},
    "nersmith.spark": {"spark.py": None},
    "en_NAME": {"packaging/wheel_init.py.txt": None},
}
LINE_LENGTH = 100

INTRODUCTION = """\
# Reference

To look up a command's options, read on, or run:

```sh
nersmith train --help
```

Each command is also `python -m nersmith COMMAND`. The exit status is 0 on success, 1 on an error,
2 on a mistyped command, and 3 if `predict` or `redact` could not read some rows.

This page is made from the source, by `python docs/make_reference.py`."""


def reference() -> str:
    parsers = {name: argparse.ArgumentParser(add_help=False) for name in COMMANDS}
    for name, parser in parsers.items():
        COMMANDS[name].add_arguments(parser)
    blocks = [INTRODUCTION, "## Commands"]
    for name in (name for name in COMMANDS if name not in WORKFLOW_STEPS):
        blocks += command(name, parsers[name])
    blocks += ["## Options for reading", "See [File formats](formats.md).", reading(parsers)]
    blocks += ["## Steps of the workflows", "`project.yml` runs these. You need not."]
    for name in WORKFLOW_STEPS:
        blocks += command(name, parsers[name])
    blocks += [
        "## Python API",
        "[Python](python.md) explains the arguments. `en_NAME` stands for an installed wheel.",
    ]
    for module, files in PYTHON.items():
        for file, only in files.items():
            tree = ast.parse((SOURCE / file).read_text(encoding="utf-8"))
            blocks += definitions(module, tree.body, only)
    return "\n\n".join(blocks) + "\n"


def actions_of(parser: argparse.ArgumentParser, *, for_reading: bool) -> list[argparse.Action]:
    return [
        action
        for group in parser._action_groups
        if str(group.title).startswith("reading") == for_reading
        for action in group._group_actions
        if action.help != argparse.SUPPRESS
    ]


def command(name: str, parser: argparse.ArgumentParser) -> Iterator[str]:
    own = actions_of(parser, for_reading=False)
    needed = [spelling(action) for action in own if action.required or not action.option_strings]
    yield f"### {name}"
    yield str(COMMANDS[name].__doc__).strip()
    yield f"```sh\n{' '.join(['nersmith', name, *needed])}\n```"
    if rows := [row(action) for action in own if action.help or not action.required]:
        yield table(("Argument", "Meaning"), rows)
    if actions_of(parser, for_reading=True):
        yield "It also takes [options for reading](#options-for-reading)."


def reading(parsers: dict[str, argparse.ArgumentParser]) -> str:
    takers = defaultdict(list)
    for name, parser in parsers.items():
        for action in actions_of(parser, for_reading=True):
            takers[row(action)].append(name)
    rows = ((*cells, ", ".join(names)) for cells, names in takers.items())
    return table(("Option", "Meaning", "Commands"), rows)


def row(action: argparse.Action) -> tuple[str, str]:
    return f"`{spelling(action)}`", action.help or ""


def spelling(action: argparse.Action) -> str:
    value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    value = {0: "", "+": f"{value}...", "*": f"[{value}...]"}.get(action.nargs, value)
    return " ".join([*action.option_strings, value]).strip()


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (header, ("---",) * len(header), *rows)
    return "\n".join(f"| {' | '.join(c.replace('|', r'\|') for c in line)} |" for line in lines)


def definitions(owner: str, body: list[ast.stmt], only: str | None) -> Iterator[str]:
    for node in body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        if node.name.startswith("_") or only not in (None, node.name):
            continue
        is_class = isinstance(node, ast.ClassDef)
        called = (
            next(n for n in node.body if vars(n).get("name") == "__init__") if is_class else node
        )
        yield f"### {owner}.{node.name}"
        yield f"```text\n{signature(node.name, called)}\n```"
        if docstring := ast.get_docstring(node):
            yield docstring
        if is_class:
            yield from definitions(node.name, node.body, None)


def signature(name: str, function: ast.FunctionDef) -> str:
    given, bare = function.args, [None] * len(function.args.args)
    defaults = bare[len(given.defaults) :] + given.defaults
    parts = list(map(parameter, given.args, defaults, strict=True))
    if given.kwonlyargs:
        parts += ["*", *map(parameter, given.kwonlyargs, given.kw_defaults, strict=True)]
    if given.kwarg:
        parts.append(f"**{ast.unparse(given.kwarg)}")
    parts = [part for part in parts if part != "self"]
    has_result = function.returns and function.name != "__init__"
    end = f") -> {ast.unparse(function.returns)}" if has_result else ")"
    if len(line := f"{name}({', '.join(parts)}{end}") <= LINE_LENGTH:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parts), end])


def parameter(argument: ast.arg, default: ast.expr | None) -> str:
    if default is None:
        return ast.unparse(argument)
    value = ast.unparse(default)
    if isinstance(default, ast.Name):  # a constant of the API's, whose value says more
        value = repr(getattr(api, value))
    return f"{ast.unparse(argument)}{' = ' if argument.annotation else '='}{value}"


if __name__ == "__main__":
    TARGET.write_text(reference(), encoding="utf-8")
