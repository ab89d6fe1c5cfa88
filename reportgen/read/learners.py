"""Text that is no table: what fastText, Vowpal Wabbit and LIBSVM read and write, a case a line."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reportgen.errors import DataError, shown
from reportgen.read import score_cells
from reportgen.read.part import HEAD_ROWS, Batches, Part, in_batches, text_frame
from reportgen.read.score_cells import NUMBER, ScoreForm
from reportgen.read.text import TextFile, TextPass, filled_lines
from reportgen.read.unpacking import Suspect, packed_as, unpacked
from reportgen.spec.model import Reading

TELLING_LINES = 20
LABEL_MARK = "__label__"
FASTTEXT_SCORES = re.compile(rf"(?:__label__\S+ {NUMBER}(?: |$))+")
FASTTEXT_CASE = re.compile(r"__label__[^\s,;]+\s.*")
VW_SCORES = re.compile(rf"(?:[^\s:,;|]+:{NUMBER}(?: |$)){{2,}}[^\s:]*")
VW_CASE = re.compile(rf"{NUMBER}(?: [^|\s]+){{0,3}} ?\|(?:[^\W\d]\S* [^|\s]| [^|\s]+:{NUMBER}).*")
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
        form = score_cells.after_label_marks
        return _scores(file, form, "fastText's scores") if reading.header is None else None
    if all_are(FASTTEXT_CASE) and (reading.header is None or _is_ragged(lines)):
        return _labels(file, "fastText's labelled text", start=rf"{LABEL_MARK}\S+")
    if all_are(VW_CASE):
        return _labels(file, "Vowpal Wabbit's examples")
    if all_are(LIBSVM_CASE) and any(map(LIBSVM_FEATURES.search, lines)):
        return _labels(file, "LIBSVM's examples")
    return None


def _is_ragged(lines: Sequence[str]) -> bool:
    return len({len(line.split()) for line in lines}) > 1


def _scores(file: TextFile, form: ScoreForm, format: str) -> Part | None:
    part = _one_column(file, "line", lambda text, _: text, format=format)
    suspect = Suspect(form=form, sources=part.names, stem="score")
    if not (packed := packed_as(suspect, part.head(), alone=True)):
        return None
    return replace(unpacked(part, packed), positions=(), remarks=())


def _labels(file: TextFile, format: str, *, start: str = NUMBER) -> Part:
    """The label that starts each line. The features after it are not read."""

    def label(text: str, line: int) -> str:
        first, *rest = text.split()
        if first.startswith(LABEL_MARK) and any(word.startswith(LABEL_MARK) for word in rest):
            raise DataError(
                f"{file.label}, line {line}: there are several labels, and a case can have only "
                "one. Keep one on each line; to keep the likeliest, predict with k = 1."
            )
        if not (found := re.match(rf"({start})(?:$|\|)", first)):
            raise DataError(
                f"{file.label}, line {line}: {shown(text)} does not start with a label, as the "
                "first lines do. Add the label, or remove the case from both files."
            )
        return found[1]

    return _one_column(file, "label", label, format=format)


def _one_column(
    file: TextFile, name: str, value: Callable[[str, int], str], *, format: str
) -> Part:
    def numbered(text: TextPass) -> Iterator[tuple[int, list[str]]]:
        return ((line, [value(written, line)]) for line, written in filled_lines(text))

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
