"""Text that is no table: what fastText, Vowpal Wabbit and LIBSVM read and write, a case a line."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from reportgen.errors import DataError, shown
from reportgen.read import score_cells
from reportgen.read.part import HEAD_ROWS, Batches, Part, in_batches, text_frame
from reportgen.read.score_cells import NUMBER, ScoreForm
from reportgen.read.text import TextFile, TextPass, filled_lines
from reportgen.read.unpacking import Suspect, packed_as, unpacked
from reportgen.spec.model import Reading

NumberedRows: TypeAlias = Callable[[TextPass], Iterator[tuple[int, list[str]]]]

TELLING_LINES = 20
FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__\S+")
FIRST_NUMBER = re.compile(rf"^{NUMBER}(?![^\s|])")
FASTTEXT_SCORES = re.compile(rf"(?:__label__\S+ {NUMBER}(?: |$))+")
FASTTEXT_CASE = re.compile(r"__label__[^\s,;]+\s.*|.*\s__label__[^\s,;]+")
PASTED_LABELS = re.compile(r"__label__\S+\t__label__.*")
VW_SCORES = re.compile(rf"(?:[^\s:,;|]+:{NUMBER}(?: |$)){{2,}}[^\s:]*")
VW_CASE = re.compile(rf"{NUMBER}(?: [^|\s]+){{0,3}} ?\|(?:[^\W\d]\S* [^|\s]| [^|\s]+:{NUMBER}).*")
VW_WORDS = re.compile(rf"{NUMBER}(?: [^|\s]+){{0,3}} ?\|(?: [^|]*)?")  # or a padded table
LIBSVM_CASE = re.compile(rf"{NUMBER}(?:\s+qid:\d+)?(?:\s+\d+:{NUMBER})*(?:\s*#.*)?")
LIBSVM_FEATURES = re.compile(rf"(?:\s+\d+:{NUMBER}){{2}}")
WEKA_PLAIN_TEXT = re.compile(r"inst# +actual +predicted +error")


def open_learners_lines(file: TextFile, start: bytes, reading: Reading) -> Part | None:
    """None for any other text, and where the spec says how to split the lines."""
    if reading.separator or reading.skip_rows or reading.header:
        return None
    written = start.decode(errors="ignore").lstrip("\ufeff").splitlines()
    lines = [line.strip() for line in written[:-1] or written if line.strip()][:TELLING_LINES]

    def all_are(pattern: re.Pattern[str]) -> bool:
        return bool(lines) and all(map(pattern.fullmatch, lines))

    if any(map(WEKA_PLAIN_TEXT.match, lines)):
        raise DataError(
            f"{file.label}: this is Weka's plain-text output, which shortens the labels and is "
            "not read. Choose CSV under “Output predictions”, or run Weka with `-classifications "
            '"weka.classifiers.evaluation.output.prediction.CSV -distribution"`.'
        )
    if all_are(VW_SCORES):
        return _scores(file, score_cells.with_colons, "Vowpal Wabbit's scores")
    if all_are(FASTTEXT_SCORES):
        # With `header: false`, the spec takes the label and its score by position.
        if reading.header is False:
            return None
        return _scores(file, score_cells.after_label_marks, "fastText's scores", blanks=True)
    unstated, ragged = reading.header is None, len({len(line.split()) for line in lines}) > 1
    if all_are(FASTTEXT_CASE) and (unstated or ragged) and not all_are(PASTED_LABELS):
        return _labels(file, FASTTEXT_LABEL, "fastText's labelled text")
    if all_are(VW_CASE) or (all_are(VW_WORDS) and unstated and ragged):
        return _labels(file, FIRST_NUMBER, "Vowpal Wabbit's examples")
    if all_are(LIBSVM_CASE) and any(map(LIBSVM_FEATURES.search, lines)):
        return _labels(file, FIRST_NUMBER, "LIBSVM's examples")
    return None


def _scores(file: TextFile, form: ScoreForm, format: str, *, blanks: bool = False) -> Part | None:
    """With `blanks`, a blank line is a case for which no class reached the tool's threshold."""

    def rows(text: TextPass) -> Iterator[tuple[int, list[str]]]:
        due = 1
        for line, written in filled_lines(text):
            yield from ((blank, [""]) for blank in range(due, line) if blanks)
            yield line, [written]
            due = line + 1

    part = _one_column(file, "line", rows, format=format)
    suspect = Suspect(form=form, sources=part.names, stem="score")
    if not (packed := packed_as(suspect, part.head(), alone=True)):
        return None
    return replace(unpacked(part, packed), positions=(), remarks=())


def _labels(file: TextFile, label: re.Pattern[str], format: str) -> Part:
    """Each line's label. The features beside it are not read."""

    def rows(text: TextPass) -> Iterator[tuple[int, list[str]]]:
        for line, written in filled_lines(text):
            if len(found := label.findall(written)) > 1:
                raise DataError(
                    f"{file.label}, line {line}: there are several labels, and a case can have "
                    "only one. Keep one on each line; to keep the likeliest, predict with k = 1."
                )
            if not found:
                raise DataError(
                    f"{file.label}, line {line}: {shown(written)} has no label, as the first "
                    "lines have. Add the label, or remove the case from both files."
                )
            yield line, found

    return _one_column(file, "label", rows, format=format)


def _one_column(file: TextFile, name: str, numbered: NumberedRows, *, format: str) -> Part:
    def batches(_: Sequence[str]) -> Batches:
        text = TextPass(file)
        yield from in_batches(numbered(text), [name])
        yield text.ending()

    head = text_frame([row for _, row in islice(numbered(TextPass(file)), HEAD_ROWS)], [name])
    return Part(
        label=file.label,
        format=format,
        names=[name],
        head=lambda: head,
        batches=batches,
        unit="line",
        notices=file.notices,
    )
