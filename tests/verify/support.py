"""One small review, and the ways in which its report is made elsewhere, edited or signed."""

import contextlib
import hashlib
import io
import json
from dataclasses import dataclass
from pathlib import Path

import pypdf
import pypdfium2
import pytest
from pypdf.generic import DecodedStreamObject

import reportgen
from reportgen import provenance
from tests.support import EPOCH, labelled, write

# Recall is 30 / 40, so the gate fails.
ROWS = labelled(30, 10, 20, 140).write_csv()
SPEC = """\
models: [{name: A, file: p.csv}]
gates: [{metric: recall, min: 0.9}]
sections: [confusion, notes, signoff]
review: {signers: [Validator]}
notes: notes.md
"""
NOTES = "The sample is *small **but** recent*, and covers 12 branches.\n"
FAILED_GATE = "Recomputed: Gate failed: Recall at least 90.0% (A: 75.0%)."


@dataclass(frozen=True, kw_only=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()

    def under(self, heading):
        """The lines of one kind, as one text."""
        return "\n".join(line for line in self.lines if line.startswith(f"{heading}: "))


def lay_out(folder, spec=SPEC):
    write(folder / "p.csv", ROWS)
    write(folder / "notes.md", NOTES)
    return write(folder / "spec.yaml", spec)


@contextlib.contextmanager
def installed(**versions):
    """As on a machine with these versions. Yields a patcher for whatever else differs there."""
    made_with = provenance.versions() | versions
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOURCE_DATE_EPOCH", EPOCH)
        patch.setattr(provenance, "versions", lambda: made_with)
        patch.setattr("reportgen.render.absences.VERSION", made_with["reportgen"])
        yield patch


def pdf_of(report, folder="made"):
    return report.write(folder, "pdf")[0].read_bytes()


def drawn(results):
    """The PDF that the release which the results name would draw of them."""
    with installed(**results["provenance"]["versions"]):
        return pdf_of(reportgen.load(write("forged.json", json.dumps(results))), "forged")


def claim(results, **versions):
    """Names other versions, and works out the hashes again as a careful forger would."""
    origin = results["provenance"]
    origin["versions"] |= versions
    origin["spec_sha256"] = hashlib.sha256(origin["spec"].encode()).hexdigest()
    inputs = [[i["path"], i["sha256"], i["bytes"], i["rows"]] for i in origin["inputs"]]
    identity = json.dumps([origin["spec_sha256"], inputs, origin["versions"], origin["date"]])
    origin["report_id"] = hashlib.sha256(identity.encode()).hexdigest()[:10]
    return results


def opened(pdf):
    return pypdf.PdfWriter(clone_from=io.BytesIO(pdf))


def saved(writer, creator=None):
    if creator:
        writer.add_metadata({"/Creator": creator})
    writer.write(content := io.BytesIO())
    return content.getvalue()


def redraw(page, before=b"", after=b""):
    """Puts drawing commands around a page's own, in points from its lower left corner."""
    stream = DecodedStreamObject()
    stream.set_data(b"q %b\n%b\nQ %b" % (before, page.get_contents().get_data(), after))
    page.replace_contents(stream)


def filled(box, grey=1):
    left, bottom, right, top = box
    return f"{grey} g {left} {bottom} {right - left} {top - bottom} re f".encode()


def find(pdf, words):
    """The index of the last page that has the words, and a box around them."""
    with contextlib.closing(pypdfium2.PdfDocument(pdf)) as document:
        for index in reversed(range(len(document))):
            text = document[index].get_textpage()
            if match := text.search(words, match_case=True).get_next():
                text.count_rects(*match)
                left, bottom, right, top = text.get_rect(0)
                return index, (left - 1, bottom - 1, right + 1, top + 1)
    raise LookupError(words)


def with_results(pdf, results):
    """The same pages, with another results.json attached."""
    writer = opened(pdf)
    for holder in [*writer.root_object["/AF"], *(a.pdf_object for a in writer.attachment_list)]:
        if holder.get_object()["/UF"] == "results.json":
            holder.get_object()["/EF"]["/F"].set_data(json.dumps(results).encode())
    return saved(writer)


def as_file(report):
    if isinstance(report, dict):
        return write("given.json", json.dumps(report))
    return report if isinstance(report, str | Path) else write("given.pdf", report)
