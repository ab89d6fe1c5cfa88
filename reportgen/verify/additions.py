"""What was added to a PDF after it was made: signatures, comments, fields and files."""

from reportgen.errors import shown
from reportgen.results.store import RESULTS_NAME, SPEC_NAME
from reportgen.stored.file import StoredFile
from reportgen.verify import ink
from reportgen.verify.account import Verification, first_few
from reportgen.verify.structure import Annotation, Structure
from reportgen.verify.viewer import Viewer
from reportgen.verify.words import spelt
from reportgen.wording import joined

NAMES = {
    "signature": "A signature box",
    "Widget": "A form field",
    "Stamp": "A stamp",
    "Ink": "Handwriting",
    "FreeText": "Typed text",
    "Text": "A comment",
}


def check_attachments(stored: StoredFile, structure: Structure, found: Verification) -> None:
    """A second results.json could be the one that a viewer opens."""
    own = {RESULTS_NAME: stored.results_json, SPEC_NAME: stored.attached_spec}
    others = {name for name, content in structure.attachments if own.get(name) != content}
    for name in sorted(others):
        if name.strip().casefold() in own:
            found.differs.append(f"The PDF has a second, different attachment named {shown(name)}.")
        else:
            found.added.append(f"An attached file, {shown(name)}.")
            found.unchecked.append(f"What {shown(name)} holds.")


def check_overlays(viewer: Viewer, structure: Structure, found: Verification) -> None:
    for number in viewer.numbers:
        boxes = [a.box for a in structure.annotations if a.page == number and _has_size(a)]
        if (under := ink.covered(viewer, number, boxes)) is not None:
            what = shown(spelt(under)) if under else "part of a drawing"
            found.differs.append(f"Something was laid over page {number}, and it covers {what}.")
    drawn = [a for a in structure.annotations if _has_size(a) or a.kind != "signature"]
    found.added += [f"A digital signature, {shown(name)}." for name in structure.signatures]
    found.added += first_few([_described(annotation) for annotation in drawn], "addition")
    if structure.signatures:
        found.unchecked.append(
            f"The signature itself is not validated, for {joined(map(shown, structure.signatures))}"
            ". To learn who signed, open the PDF in a viewer that validates signatures."
        )
    if drawn:
        found.unchecked.append("What the additions say. They are no part of the report.")


def _has_size(annotation: Annotation) -> bool:
    left, bottom, right, top = annotation.box
    return right > left and top > bottom


def _described(annotation: Annotation) -> str:
    where = f"{NAMES.get(annotation.kind, 'An annotation')} on page {annotation.page}"
    return f"{where}: {shown(annotation.text)}." if annotation.text else f"{where}."
