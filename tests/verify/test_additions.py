"""Signatures and comments pass and are listed, unless they change or cover the report."""

import datetime
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from asn1crypto import keys
from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko_certvalidator.registry import SimpleCertificateStore
from pypdf.annotations import FreeText

from tests.verify.support import filled, find, opened, saved


@pytest.fixture(scope="module")
def sign():
    key, der = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.DER
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Ada Validator")])
    certificate = x509.CertificateBuilder(
        issuer_name=subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=datetime.datetime(2020, 1, 1),
        not_valid_after=datetime.datetime(2120, 1, 1),
    ).sign(key, hashes.SHA256())
    private = key.private_bytes(
        der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    signer = signers.SimpleSigner(
        signing_cert=asn1.Certificate.load(certificate.public_bytes(der)),
        signing_key=keys.PrivateKeyInfo.load(private),
        cert_registry=SimpleCertificateStore(),
    )

    def signed(pdf, name="Ada", page=0, box=None):
        # pyHanko starts an event loop, and the browser's may be running in this thread.
        with ThreadPoolExecutor(1) as thread:
            signing = thread.submit(
                signers.sign_pdf,
                IncrementalPdfFileWriter(io.BytesIO(pdf)),
                signers.PdfSignatureMetadata(field_name=name, name=name),
                signer=signer,
                new_field_spec=fields.SigFieldSpec(name, on_page=page, box=box),
            )
        content = signing.result().getvalue()
        assert content.startswith(pdf), "a signature is an incremental update"
        return content

    return signed


def updated(pdf, page, commands, *, in_place=False):
    """An incremental update that draws over a page, or in place of it."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))

    def stream(data):
        return writer.add_object(generic.StreamObject(stream_data=data))

    reference, _ = writer.find_page_for_modification(page)
    entry = reference.get_object()
    kept = [] if in_place else [stream(b"q"), entry.raw_get("/Contents"), stream(b"Q")]
    entry["/Contents"] = generic.ArrayObject([*kept, stream(commands)])
    writer.mark_update(reference)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def test_invisible_signatures_pass_and_are_listed_even_when_quiet(pdf, sign, verify):
    said = verify(sign(sign(pdf), "Grace"), "-q")
    assert said.status == 0
    assert said.under("Added").splitlines() == [
        'Added: A digital signature, "Ada".',
        'Added: A digital signature, "Grace".',
    ]
    assert "is not validated" in said.under("Not checked")


def test_a_visible_signature_in_the_sign_off_table_passes(pdf, sign, verify):
    page, (left, *_) = find(pdf, "Signature")
    _, (_, bottom, _, _) = find(pdf, "Validator")
    said = verify(sign(pdf, page=page, box=(left, bottom - 8, left + 100, bottom + 20)))
    assert (said.status, "The look and the text of all" in said.under("Matches")) == (0, True)
    assert f"A signature box on page {page + 1}" in said.under("Added")


def test_a_signature_is_not_validated_so_it_does_not_pass_strictly(pdf, sign, verify):
    said = verify(sign(pdf), "--strict")
    assert (said.status, said.under("Differs")) == (1, "")


def test_a_signature_over_the_failed_gate_fails(pdf, sign, verify):
    _, (left, bottom, right, top) = find(pdf, "Gates failed.")
    said = verify(sign(pdf, box=(left, bottom - 1, right, top + 1)))
    assert (said.status, 'it covers "Gates failed.' in said.lines[0]) == (1, True)


def test_an_update_that_covers_the_failed_gate_after_signing_fails(pdf, sign, verify):
    said = verify(updated(sign(pdf), 0, filled(find(pdf, "Gates failed.")[1])))
    assert (said.status, 'painted over: "Gates failed.' in said.lines[0]) == (1, True)


def test_an_update_that_replaces_a_page_before_signing_fails(pdf, sign, verify):
    said = verify(sign(updated(pdf, 0, filled((50, 50, 90, 90), grey=0), in_place=True)))
    assert (said.status, "Page 1" in said.lines[0]) == (1, True)


def test_text_typed_on_bare_paper_is_quoted(pdf, verify):
    writer = opened(pdf)
    writer.add_annotation(0, FreeText(text="Approved", rect=(2, 400, 40, 420)))
    said = verify(saved(writer), "-q")
    assert (said.status, said.lines[0]) == (0, 'Added: Typed text on page 1: "Approved".')
    assert "no part of the report" in said.under("Not checked")


@pytest.mark.parametrize(("name", "status"), [("minutes.txt", 0), ("results.json ", 1)])
def test_an_attachment_is_listed_and_may_not_pose_as_the_results(name, status, pdf, verify):
    writer = opened(pdf)
    writer.add_attachment(name, b"{}")
    said = verify(saved(writer))
    assert (said.status, name in said.lines[0]) == (status, True)
