"""A text file as blocks of whole UTF-8 lines, whatever its encoding, compression or line ends."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.decoding import WESTERN, encoding_of, western_notice
from reportgen.errors import DataError
from reportgen.read.origin import InputFile
from reportgen.read.packing import READ_IN_BLOCKS, Expansion
from reportgen.read.part import Ending

BLOCK_BYTES = 1 << 23
SAMPLE_BYTES = 1 << 16
MAX_LINE_BYTES = 1_000_000
MAX_PASSED_LINES = 2_000_000  # twice the rows of a sheet, which Excel may export all blank
GZIP = b"\x1f\x8b"


def _is_plain(raw: bytes) -> bool:
    """ASCII reads the same in every encoding that could still turn up."""
    return raw.isascii() and b"\0" not in raw


@dataclass(frozen=True, kw_only=True)
class TextFile:
    source: InputFile
    stated_encoding: str | None
    expansion: Expansion = READ_IN_BLOCKS

    @property
    def label(self) -> str:
        return self.source.label

    def raw_blocks(self, size: int) -> Iterator[bytes]:
        """Blocks that end in four ASCII bytes, and so never within a character."""
        try:
            with self.source.open() as stored:
                zipped = stored.read(2) == GZIP
                stored.seek(0)
                file = gzip.GzipFile(fileobj=stored) if zipped else stored
                while block := file.read(size):
                    tail = b""
                    while not (tail or block)[-4:].isascii() and len(tail) < SAMPLE_BYTES:
                        if not (more := file.read(4)):
                            break
                        tail += more
                    self.expansion.check(
                        self.label,
                        packed=stored.tell(),
                        unpacked=file.tell(),
                        fix="unpack it first, as with `gzip -dk FILE`",
                    )
                    yield block + tail
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise DataError(
                f"{self.label}: the gzip data is damaged or cut short. Copy or export it again."
            ) from None

    @cached_property
    def sample(self) -> bytes:
        """The first stretch that tells the encoding. A file can be too large to judge whole."""
        return next((raw for raw in self.raw_blocks(SAMPLE_BYTES) if not _is_plain(raw)), b"")

    @cached_property
    def encoding(self) -> str | None:
        return encoding_of(self.sample, stated=self.stated_encoding)

    def notices(self) -> tuple[str, ...]:
        """They are also asked for after an error, which may be that the file cannot be read."""
        try:
            if self.stated_encoding or self.encoding != WESTERN:
                return ()
        except (OSError, DataError):
            return ()
        fix = "name its encoding, as in `encoding: cp1250` (Central European) or `utf-8`"
        return (western_notice(self.label, self.sample.decode(WESTERN), otherwise=fix),)


class TextPass:
    """One reading of a file. Once it is through, `ending` says what it found."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self._decoded = False
        self._ends_mid_line = False

    def blocks(
        self, size: int | None = None, *, longest: int | None = MAX_LINE_BYTES
    ) -> Iterator[tuple[int, bytes]]:
        """(first line's number, whole lines ending in a line feed)."""
        line, rest = 1, b""
        try:
            for text in self._as_utf8(size or BLOCK_BYTES):
                data = rest + text if text else self._last_line(rest)
                # A final CR may be half of a CRLF, so it waits for the next block.
                cut = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
                block, rest = data[:cut], data[cut:]
                if b"\r" in block:
                    block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                if b"\0" in data:
                    raise self._binary(line + data.count(b"\n", 0, data.index(b"\0")))
                if longest:
                    self._check_length(block, rest, line=line, longest=longest)
                if block:
                    yield line, block
                    line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            raise self._undecodable(line + str(before).count("\\n")) from None

    def ending(self) -> Ending:
        file = self.file
        if not self._decoded or file.stated_encoding or file.encoding == "utf-8":
            return Ending(mid_line=self._ends_mid_line)
        remark = f"The text is encoded as {file.encoding}."
        if file.encoding == WESTERN:
            remark = f"The text is read as {WESTERN}; if accents look wrong, set encoding."
        return Ending(remarks=(remark,), notices=file.notices(), mid_line=self._ends_mid_line)

    def _as_utf8(self, size: int) -> Iterator[bytes]:
        """Blocks of UTF-8, and an empty one to mark the end."""
        decoder = None
        for raw in self.file.raw_blocks(size):
            if decoder is None and self.file.stated_encoding is None and _is_plain(raw):
                yield raw
                continue
            # Without a known encoding, decoding as UTF-8 finds the line to name.
            decoder = decoder or codecs.getincrementaldecoder(self.file.encoding or "utf-8")()
            self._decoded = True
            if text := decoder.decode(raw).replace("\ufeff", ""):
                yield text.encode()
        if decoder:
            decoder.decode(b"", final=True)
        yield b""

    def _last_line(self, rest: bytes) -> bytes:
        rest = rest.rstrip(b"\x1a")  # the end-of-file mark of DOS
        self._ends_mid_line = bool(rest) and not rest.endswith((b"\n", b"\r"))
        return rest + b"\n" if rest else rest

    def _check_length(self, block: bytes, rest: bytes, *, line: int, longest: int) -> None:
        start = 0
        while (
            len(block) - start > longest
            and (end := block.rfind(b"\n", start, start + longest + 1)) >= 0
        ):
            start = end + 1
        if len(block) - start > longest + 1 or len(rest) > longest:
            line += block.count(b"\n", 0, start if len(rest) <= longest else None)
            raise DataError(
                f"{self.file.label}, line {line}: the line is over {longest // 10**6} MB long. "
                "Write one case a line, without the columns that hold documents."
            )

    def _binary(self, line: int) -> DataError:
        return DataError(
            f"{self.file.label}, line {line}: this is binary data, or text that is damaged. "
            "Export the table as CSV, Parquet, JSON or xlsx. If it is UTF-16 text, write "
            "`encoding: utf-16-le` (or `utf-16-be`)."
        )

    def _undecodable(self, line: int) -> DataError:
        file = self.file
        if file.encoding:
            cause = f"the text is not valid {file.encoding}"
        elif b"\0" in file.sample:
            return self._binary(line)
        else:
            cause = "the text is not UTF-8 here, and its encoding cannot be told"
        return DataError(
            f"{file.label}, line {line}: {cause}. Save the file as UTF-8, or name its encoding, as "
            "in `encoding: cp1252` (Western European), `cp1250` (Central European), `cp1251` "
            "(Cyrillic) or `shift_jis`."
        )


def require_mostly_rows(label: str, *, line: int, passed_over: int) -> None:
    """Lines that hold no row are slow to pass over, and a small file can unpack to any number."""
    if passed_over > MAX_PASSED_LINES and passed_over > 0.9 * line:
        raise DataError(
            f"{label}, line {line}: over {MAX_PASSED_LINES:,} lines up to here hold no row, which "
            "is the limit. Remove them, or export the predictions again."
        )


def lines_of(block: bytes) -> io.StringIO:
    """Splits at line feeds only, unlike str.splitlines."""
    return io.StringIO(block.decode(), newline="\n")


def filled_lines(text: TextPass, *, comment: str | None = None) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, stripped, with their numbers."""
    kept = 0
    for first, block in text.blocks():
        for line, written in enumerate(lines_of(block), first):
            if (stripped := written.strip()) and not (comment and stripped.startswith(comment)):
                kept += 1
                yield line, stripped
            else:
                require_mostly_rows(text.file.label, line=line, passed_over=line - kept)
