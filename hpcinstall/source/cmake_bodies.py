"""The statements of a CMake file, and what a loop or a function makes of its body for given values."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from cmake_parser.error import CMakeParseError
from cmake_parser.parser import parse_raw

BLOCKS = ("function", "macro", "foreach", "while")
REFERENCE = re.compile(r"\$\{(\w+)\}")
_BRANCHING = ("if", "elseif", "else", "endif")
_TELLING = ("option", "include", "find_package")  # these are worth reading again once their names are known
_LONGEST_BODY = 400
_LONGEST_ARGUMENT = 200  # each call could double it


class Word(NamedTuple):
    text: str
    is_bare: bool  # not quoted, so a list in it falls apart


class Statement(NamedTuple):
    name: str  # in lower case
    words: tuple[Word, ...]
    line: int


class Body(NamedTuple):
    path: str
    parameters: Sequence[str]
    statements: Sequence[Statement]

    def given(self, arguments: Sequence[str]) -> list[Statement]:
        values = {name: argument[:_LONGEST_ARGUMENT] for name, argument in zip(self.parameters, arguments)}
        return [each._replace(words=tuple(_filled(word, values) for word in each.words)) for each in self.statements]


def parse_statements(text: str) -> list[Statement]:
    statements = []
    with suppress(CMakeParseError, RecursionError):  # CMake will say what is wrong with it, and better
        for parsed in parse_raw(text, skip_comments=True):
            words = (Word(token.value or "", token.kind == "RAW") for token in parsed.args if token.kind != "COMMENT")
            statements.append(Statement(parsed.identifier.lower(), tuple(words), parsed.line))
    return statements


def telling_part(
    statements: Sequence[Statement], start: int, parameters: Sequence[str], functions: Collection[str]
) -> list[Statement]:
    """Of the block that opens there: the branches, and what depends on a parameter. Empty if nothing does."""
    references = [f"${{{name}}}" for name in parameters]
    kept, depth = [], 1
    for statement in statements[start + 1 : start + _LONGEST_BODY]:
        name = statement.name
        depth += (name in BLOCKS) - (name.startswith("end") and name[3:] in BLOCKS)
        if not depth:
            break
        is_telling = name in _TELLING or name in functions
        first = statement.words[0].text if statement.words else ""
        if name in _BRANCHING or (is_telling and any(reference in first for reference in references)):
            kept.append(statement)
    return kept if any(statement.name not in _BRANCHING for statement in kept) else []


def _filled(word: Word, values: Mapping[str, str]) -> Word:
    return word._replace(text=REFERENCE.sub(lambda found: values.get(found[1], found[0]), word.text))
