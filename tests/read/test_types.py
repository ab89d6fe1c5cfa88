"""A value means the same whichever type holds it, and a column that is not used does no harm."""

import datetime
import io
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.read import arrow_files, frames
from reportgen.read.opening import open_table
from reportgen.spec.folder import Folder
from reportgen.spec.model import Source
from tests.read.test_arrays import arrow
from tests.support import model, refusal, review, write

PLAIN = {"truth": [0, 1, 1, 0], "score": [0.1, 0.9, 0.2, 0.3]}
CONFUSION = [[2, 0], [1, 1]]


def parquet(table):
    pq.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


def head(tmp_path, **source):
    folder = Folder(root=tmp_path)
    return open_table(Source.model_construct(**source), folder, known=set(), owner="A").head


def overlap(source, training):
    (found,) = model(source, training_file=training)["leakage"]["overlap"]
    return found["rows"]


UUIDS = [uuid.uuid5(uuid.NAMESPACE_DNS, str(i)) for i in range(4)]
BYTES = [value.bytes for value in UUIDS]
NUMBERS = [-7, 12, 100_000, 4 * 10**15]
# The test file's ids, and the same ones as the training file writes them.
IDS = {
    "uuid": (pa.array(BYTES, pa.uuid()), map(str, UUIDS)),
    "uuid, upper case": (pa.array(BYTES, pa.binary(16)), (str(u).upper() for u in UUIDS)),
    "uuid, in braces": (pa.array(map(str, UUIDS)), (f"{{{u}}}".upper() for u in UUIDS)),
    "uuid, bare": (pa.array(BYTES), (u.hex for u in UUIDS)),
    "other bytes": (
        pa.array([b[:12] for b in BYTES]),
        (f"0x{b[:12].hex().upper()}" for b in BYTES),
    ),
    "text as bytes": (
        pa.array([b"customer-0000001", b"b", b"c", b"4"]),
        ["customer-0000001", *"bc4"],
    ),
    "decimals": (pa.array(map(Decimal, NUMBERS), pa.decimal128(38, 2)), NUMBERS),
    "wide decimals": (pa.array(map(Decimal, NUMBERS), pa.decimal256(60, 2)), NUMBERS),
    "floats": (pa.array(map(float, NUMBERS)), NUMBERS),
    "float32": (pa.array([-1, 2, 3, 16_000_000], pa.float32()), [-1, 2, 3, 16_000_000]),
    "categories": (pa.array(map(str, NUMBERS)).dictionary_encode(), NUMBERS),
    "as R prints them": (pa.array(NUMBERS), ["-7", "12", "1e+05", "4e+15"]),
}
IDS = {name: (stored, list(map(str, text))) for name, (stored, text) in IDS.items()}


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("name", IDS)
def test_ids_match_their_text(name, as_frame):
    stored, text = IDS[name]
    table = pa.table({"id": stored, **PLAIN})
    source = table.to_pandas() if as_frame else write("a.parquet", parquet(table))
    training = write("train.csv", "\n".join(["id", *text[::-1][:3], "another", ""]))
    assert overlap(source, training) == 3


def test_ids_that_only_look_alike_stay_apart():
    ids = ["aB", "Ab", "1e5", "2-3"]
    training = write("train.csv", "id\nab\n100000\n23\n")
    assert overlap(pl.DataFrame({"id": ids, **PLAIN}), training) == 0


def test_ids_too_large_for_their_floats_get_a_note():
    def is_noted(largest):
        frame = pl.DataFrame({"id": [1.0, 2.0, 3.0, largest], **PLAIN})
        return any("too large to be exact" in note["text"] for note in review(frame)["data"])

    assert (is_noted(2.0**53), is_noted(2.0**54)) == (False, True)


# 0.7 as a 32-bit float, and 0.9 as either narrow float, lie just below their decimals.
@pytest.mark.parametrize(("width", "cut"), [("float32", 0.7), ("float16", 0.9)])
def test_a_narrow_float_meets_its_own_threshold(width, cut):
    scores = np.array([0.1, cut, 0.2, 0.3], width)
    both = np.column_stack([1 - scores.astype(float), scores]).astype(width)
    columns = {
        "numpy": scores,
        "arrow": pd.array(pa.array(scores), pd.ArrowDtype(pa.array(scores).type)),
        "objects": pd.Series(list(scores), dtype=object),
        "arrays of one": list(scores[:, None]),
        "arrays": list(both),
        "lists": [list(row) for row in both],
        "arrow lists": pd.arrays.ArrowExtensionArray(pa.array(list(both))),
    }
    if width == "float32":
        columns["nullable"] = pd.array(scores, "Float32")
        columns["sparse"] = pd.arrays.SparseArray(scores)
        columns["categories"] = pd.Categorical(scores)
    sources = {name: {"data": pd.DataFrame(PLAIN | {"score": c})} for name, c in columns.items()}
    stored = {
        "plain": pa.array(scores),
        "lists": pa.array(list(both)),
        "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(both),
    }
    for name, column in stored.items():
        file = write(f"{name}.parquet", parquet(pa.table(PLAIN | {"score": column})))
        sources[file] = {"file": file}
    missed = [
        name
        for name, source in sources.items()
        if model(source | {"threshold": cut}, classes=[0, 1])["confusion"] != CONFUSION
    ]
    assert missed == []


def from_pandas(values):
    return pa.table(pd.DataFrame({"x": values}))["x"]


TWICE = [0, 0, 1, 1]
MIDNIGHTS = pd.to_datetime(["2024-01-01", "2024-01-01", "2024-04-01", "2024-04-01"])
# Each column, and how its first value reads; None if it cannot be read.
ODD = {
    "months": (from_pandas(MIDNIGHTS.to_period("M")), "2024-01"),
    "quarters": (from_pandas(MIDNIGHTS.to_period("Q")[::-1]), "2024Q2"),
    "weeks": (from_pandas(MIDNIGHTS.to_period("W")), None),
    "interval": (from_pandas(pd.interval_range(0, 4)), "(0, 1]"),
    "tensor": (
        pa.FixedShapeTensorArray.from_numpy_ndarray(np.full((4, 1, 2), 0.7, "f4")),
        "[0.7, 0.7]",
    ),
    "offset": (pa.array(TWICE, pa.timestamp("ms", "+05:30")), "1970-01-01 00:00:00.000+00:00"),
    "unknown zone": (pa.array(TWICE, pa.timestamp("ms", "Mars")), "1970-01-01 00:00:00.000+00:00"),
    "zones in lists": (pa.array([[0]] * 4, pa.list_(pa.timestamp("ms", "+05:30"))), None),
    "infinite date": (pa.array([0, 0, 1, 2**31 - 1], pa.date32()), "1970-01-01"),
    "infinite time": (
        pa.array([0, 0, 1, 2**63 - 1], pa.timestamp("us")),
        "1970-01-01 00:00:00.000000",
    ),
    "infinite in lists": (pa.array([[0]] * 3 + [[2**62]], pa.list_(pa.timestamp("ms"))), "[0]"),
    "long duration": (pa.array([0, 0, 1, 2**62], pa.duration("ms")), "0:00:00"),
    "bytes": (pa.array([b"\xff"] * 4), "ff"),
    "json": (pa.array(["{}"] * 4, pa.json_()), "{}"),
    "wide decimal": (pa.array([Decimal("1.5")] * 4, pa.decimal256(50, 1)), "1.5"),
    "list view": (pa.array([[1]] * 4, pa.list_view(pa.int8())), None),
}
ONLY_IN_ARROW = {
    "months and days": (pa.array([(1, 2, 3)] * 4, pa.month_day_nano_interval()), None),
    "union": (pa.UnionArray.from_sparse(pa.array([0] * 4, pa.int8()), [pa.array(TWICE)]), None),
    "runs": (pa.RunEndEncodedArray.from_arrays([2, 4], ["a", "b"]), "a"),
}
CASES = [(name, parquet) for name in ODD] + [(name, arrow) for name in ODD | ONLY_IN_ARROW]


@pytest.mark.parametrize(("name", "save"), CASES)
def test_an_odd_column_is_read_or_refused_only_if_used(name, save, tmp_path, capfd):
    column, first = (ODD | ONLY_IN_ARROW)[name]
    write("a", save(pa.table({"x": column, **PLAIN})))
    assert model("a")["confusion"] == CONFUSION
    assert head(tmp_path, file="a").row(0) == (first, "0", "0.1")
    if first is None:
        assert refusal("a", slices=["x"]).startswith('a, column "x": values of the type')
    else:
        assert first in [group["by"]["x"] for group in model("a", slices=["x"])["slices"]]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ODD | ONLY_IN_ARROW)
def test_an_odd_column_of_a_frame_does_no_harm(name, capfd):
    frame = pd.DataFrame(
        PLAIN | {"x": pd.arrays.ArrowExtensionArray((ODD | ONLY_IN_ARROW)[name][0])}
    )
    assert model(frame)["confusion"] == CONFUSION
    assert capfd.readouterr().err == ""


def test_a_polars_frame_may_hold_a_period():
    frame = pl.read_parquet(parquet(pa.table({"x": ODD["months"][0], **PLAIN})))
    assert [s["by"]["x"] for s in model(frame, slices=["x"])["slices"]] == ["2024-01", "2024-04"]


RANGES = pd.DataFrame(PLAIN | {"x": pd.cut([1, 2, 3, 4], [0, 2, 4])})


def test_the_types_of_pandas_are_read_without_it(python):
    RANGES.assign(month=MIDNIGHTS.to_period("M")).to_feather("a")
    code = (
        "import sys, reportgen; spec = {'models': [{'file': 'a'}], 'slices': [['x', 'month']]}; "
        "print(reportgen.build(spec).to_dict()['models'][0]['slices'][0]['by'], "
        "'pandas' in sys.modules)"
    )
    assert python("-c", code).stdout == "{'x': '(0, 2]', 'month': '2024-01'} False\n"


def test_a_file_that_pandas_keeps_pyarrow_from_opening_gets_advice_that_works():
    RANGES.to_feather("a")
    assert "`.astype(str)`" in refusal("a")
    RANGES.astype({"x": str}).to_feather("a")
    assert model("a")["confusion"] == CONFUSION


def test_a_time_with_an_offset_is_converted_to_utc():
    india = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
    times = [datetime.datetime(2025, 3, day, 2, tzinfo=india) for day in (1, 1, 3, 3)]
    write("a.parquet", parquet(pa.table({"t": times, **PLAIN})))
    periods = model("a.parquet", columns={"time": "t"})["drift"]["periods"]
    assert [period["label"] for period in periods] == ["2025-02-28", "2025-03-02"]


def test_damage_to_a_column_matters_only_if_it_is_used():
    content = bytearray(parquet(pa.table({"x": list("abab"), **PLAIN})))
    content[4:20] = b"\xff" * 16  # the first column's first page
    write("a.parquet", bytes(content))
    assert model("a.parquet")["confusion"] == CONFUSION
    assert "damaged" in refusal("a.parquet", slices=["x"])


def test_columns_of_images_are_not_looked_into(monkeypatch):
    images = np.random.default_rng(0).integers(0, 255, (4, 200_000), np.uint8)
    write("a.parquet", parquet(pa.table({"x": list(map(bytes, images)), **PLAIN})))
    seen, convert = set(), arrow_files._columns
    monkeypatch.setattr(
        arrow_files, "_columns", lambda b, w: seen.update(w.values()) or convert(b, w)
    )
    monkeypatch.delattr(frames, "_plain")
    for source in ("a.parquet", pd.DataFrame({"x": list(images), **PLAIN})):
        assert model(source)["confusion"] == CONFUSION
    assert seen == set(PLAIN)
