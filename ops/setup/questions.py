"""Asking someone at a terminal."""

import getpass
import re
import sys
from collections.abc import Callable
from typing import TypeVar

from ops import terminal
from ops.errors import Problem

T = TypeVar("T")


def ask(question: str, parse: Callable[[str], T], default: str = "") -> T:
    """Again and again, for as long as `parse` raises ValueError."""
    while True:
        answer = _read(input, f"{question} [{default}]: " if default else f"{question}: ")
        try:
            return parse(answer.removeprefix("\ufeff").strip() or default)
        except ValueError as error:
            terminal.say(f"  {error}")


def ask_secret(question: str) -> str:
    return _read(getpass.getpass if sys.stdin.isatty() else input, f"{question}: ").rstrip("\r")


def confirm(question: str) -> bool:
    def parse(answer: str) -> bool:
        if answer.lower() not in ("y", "yes", "n", "no"):
            raise ValueError("answer yes or no")
        return answer.lower().startswith("y")

    return ask(question, parse, "yes")


def ask_number(question: str, lowest: int, highest: int, default: int) -> int:
    def parse(answer: str) -> int:
        if not (re.fullmatch("[0-9]{1,9}", answer) and lowest <= int(answer) <= highest):
            raise ValueError(f"give a number from {lowest} to {highest}")
        return int(answer)

    return ask(question, parse, str(default))


def _read(reader: Callable[[str], str], prompt: str) -> str:
    try:
        return reader(prompt)
    except EOFError:
        raise Problem("the answers ended, and nothing was written; a script can give --host and --groups") from None
