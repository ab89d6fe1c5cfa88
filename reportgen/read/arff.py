"""Read dense ARFF, the format of Weka and OpenML."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from reportgen.errors import DataError, shown
from reportgen.read.header import column_names, require_few_enough_columns
from reportgen.read.literals import QUOTED
from reportgen.read.part import Batches, Part, head_rows, in_batches, text_frame
from reportgen.read.text import TextFile, TextPass, filled_lines
from reportgen.wording import plural

ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S+)", re.IGNORECASE)
# Commas and spaces both separate. A comment is the last token of its line.
TOKEN = re.compile(rf"%.*|{QUOTED}|[^\s,]+")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
TO_CSV = "Save it as CSV, as with `java weka.core.converters.CSVSaver -i FILE -o rows.csv`."


def open_arff(file: TextFile) -> Part:
    names = _attributes(_statements(TextPass(file)), file.label)

    def rows(text: TextPass) -> Iterator[tuple[int, list[str]]]:
        statements = _statements(text)
        _attributes(statements, file.label)
        for line, statement in statements:
            yield line, _tokens(statement, len(names), f"{file.label}, line {line}")

    def batches(wanted: Sequence[str]) -> Batches:
        text, positions = TextPass(file), [names.index(name) for name in wanted]
        picked = ((line, [_value(row[p]) for p in positions]) for line, row in rows(text))
        yield from in_batches(picked, wanted)
        yield text.ending()

    first = islice(rows(TextPass(file)), head_rows(len(names)))
    head = text_frame([list(map(_value, row)) for _, row in first], names)
    return Part(
        label=file.label,
        format="ARFF",
        names=names,
        head=lambda: head,
        batches=batches,
        unit="line",
        notices=file.notices,
    )


def _statements(text: TextPass) -> Iterator[tuple[int, str]]:
    return filled_lines(text, comment="%")


def _attributes(statements: Iterator[tuple[int, str]], label: str) -> list[str]:
    """The columns' names. It takes the statements up to `@data`."""
    names: list[str] = []
    for line, statement in statements:
        keyword = statement.split()[0].lower()
        if keyword == "@data" and names:
            return column_names(names, label)
        if attribute := ATTRIBUTE.match(statement):
            if attribute[2].lower() == "relational":
                raise DataError(f"{label}, line {line}: relational ARFF is not read. {TO_CSV}")
            names.append(_value(attribute[1]) or "?")
            require_few_enough_columns(len(names), label)
        elif keyword != "@relation":
            raise DataError(
                f"{label}, line {line}: {shown(statement)} has no place in an ARFF header. Write "
                "`@attribute NAME TYPE` on one line for each column, and then `@data`."
            )
    raise DataError(f"{label}: there is no `@data` line. Check whether the file was cut short.")


def _tokens(statement: str, width: int, place: str) -> list[str]:
    if statement.startswith("{"):
        raise DataError(f"{place}: this is sparse ARFF, which is not read. {TO_CSV}")
    tokens: list[str] = TOKEN.findall(statement)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if len(tokens) == width + 1 and tokens[-1].startswith("{"):
        raise DataError(
            f"{place}: the weight {shown(tokens[-1])} is not read. Make the weights an attribute, "
            "and name it under `columns.weight`."
        )
    if len(tokens) != width:
        raise DataError(
            f"{place}: {plural(len(tokens), 'value')} where the header has "
            f"{plural(width, 'attribute')}. Put quotes around values that hold a space or a comma, "
            "and write ? for a missing one. If the line is the last, the file may have been cut "
            "short."
        )
    if ("'" in statement or '"' in statement) and any(map(_is_unclosed, tokens)):
        raise DataError(
            f"{place}: a quotation mark opens a value and is not closed. Close it, or check "
            "whether the file was cut short."
        )
    return tokens


def _is_unclosed(token: str) -> bool:
    return token[0] in "'\"" and not re.fullmatch(QUOTED, token)


def _value(token: str) -> str | None:
    if token[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return None if token == "?" else token
