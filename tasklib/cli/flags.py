"""A flag for each option of `load`, made from the table of options."""

import argparse
import os
from collections.abc import Container, Iterable
from typing import Any

from tasklib.core.locations import is_url
from tasklib.options import DRAW_OPTIONS, LOAD_OPTIONS, Option, kinds

FLAGS = {name: option for name, option in LOAD_OPTIONS.items() if option.kind.flag != "none"}
DRAW_FLAGS = {name: DRAW_OPTIONS[name] for name in ("color", "line_width", "background", "hide")}


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, only: Container[str] | None = None) -> None:
    for name, option in (FLAGS | DRAW_FLAGS).items():
        if only is None or name in only:
            parser.add_argument(flag(name), **_settings(option))


def given_options(arguments: argparse.Namespace, flags: Iterable[str] = FLAGS) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in flags if getattr(arguments, name, None) is not None}


def _settings(option: Option) -> dict[str, Any]:
    kind = option.kind
    if kind.flag == "switch":
        return {"action": argparse.BooleanOptionalAction, "help": option.meaning}
    from_text = _names_or_file if kind is kinds.LABELS else kind.from_text
    settings = {"type": from_text, "metavar": kind.placeholder, "help": option.meaning}
    if kind.flag == "repeated":
        return settings | {"action": "append", "help": f"{option.meaning} It may be repeated."}
    if kind.flag == "switch or value":
        return settings | {"nargs": "?", "const": True, "help": f"{option.meaning} With no value, all."}
    return settings


def _names_or_file(text: str) -> str | list[str]:
    is_file = is_url(text) or os.path.exists(text)  # noqa: PTH110 (Path raises for a long list of names)
    return kinds.names(text) if "," in text and not is_file else text
