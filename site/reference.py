"""A MkDocs hook that fills the manual's command and Python references from the source."""

import html
import re
from typing import Any, Literal, get_args, get_origin

import typer.main

import matchproof
from matchproof.cli import make_app

_DEFAULT = re.compile(r"\[(default[^\]]*)\]")


def on_page_markdown(markdown: str, **_others: Any) -> str:
    for mark, write in (("<!-- commands -->", _commands), ("<!-- python -->", _python)):
        if mark in markdown:
            markdown = markdown.replace(mark, write())
    return markdown


def _python() -> str:
    """A directive of mkdocstrings for each public name, with the functions before the classes."""
    names = sorted(matchproof.__all__, key=lambda name: (name[0].isupper(), name))
    homes = {name: getattr(matchproof, name).__module__ for name in names}
    return "\n\n".join(f"::: {home}.{name}" for name, home in homes.items())


def _commands() -> str:
    """What `--help` says of each command, as a section with a table."""
    group: Any = typer.main.get_command(make_app())
    lines = []
    for name, command in group.commands.items():
        parameters = [one for one in command.params if not getattr(one, "hidden", False)]
        arguments = [_typed(one) for one in parameters if one.param_type_name == "argument"]
        usage = " ".join(["matchproof", name, *arguments, "[OPTIONS]"])
        lines += [f"## {name}", "", command.help, "", "```text", usage, "```", ""]
        lines += ["| Argument or option | Meaning |", "|---|---|"]
        lines += [f"| `{_typed(one)}` | {_meaning(one)} |" for one in parameters]
        lines.append("")
    return "\n".join(lines)


def _typed(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        word = parameter.metavar or parameter.name.upper()
        if parameter.nargs == -1:
            word += "..."
        return str(word) if parameter.required else f"[{word}]"
    if parameter.is_flag:
        return str(parameter.opts[0])
    return f"{parameter.opts[0]} {parameter.metavar or 'VALUE'}"


def _meaning(parameter: Any) -> str:
    sentences = [_DEFAULT.sub(r"(\1)", html.escape(parameter.help or "", quote=False))]
    if get_origin(allowed := parameter.type_descriptor.annotation) is Literal:
        sentences.append(f"One of {', '.join(f'`{choice}`' for choice in get_args(allowed))}.")
    if parameter.default not in (None, False) and "default" not in sentences[0]:
        sentences.append(f"The default is `{parameter.default}`.")
    if parameter.required and parameter.param_type_name == "option":
        sentences.append("Required.")
    if parameter.multiple:
        sentences.append("It can be given more than once.")
    # Help is plain text, where a star is a wildcard.
    return " ".join(sentences).replace("*", r"\*").replace("|", r"\|").strip()
