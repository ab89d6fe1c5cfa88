"""NumPy and Arrow files give the results of the same table as CSV."""

import contextlib
import io
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.read import typed
from tests.read.test_formats import KEYS, expected, figures, parquet
from tests.support import model, refusal, scored, write


def npy(array, **options):
    np.lib.format.write_array(buffer := io.BytesIO(), np.asarray(array), **options)
    return buffer.getvalue()


def npz(save=np.savez, **arrays):
    save(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def arrays(frame):
    return {column.name: np.array(column.to_list()) for column in frame}


def structured(frame):
    return np.rec.fromarrays(list(arrays(frame).values()), names=frame.columns)


def arrow(table, start=pa.ipc.new_file, *, rows=None, compression=None):
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with start(buffer := io.BytesIO(), table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=rows)
    return buffer.getvalue()


ARRAY_FILES = {
    "a.npy": lambda f: npy(structured(f)),
    "a.npz": lambda f: npz(**arrays(f)),
    "packed.npz": lambda f: npz(np.savez_compressed, **arrays(f)),
    "a.feather": lambda f: arrow(f.to_arrow(), compression="lz4"),
    "polars.ipc": lambda f: f.cast({"truth": pl.Categorical}).write_ipc(None).getvalue(),
    "stream.arrow": lambda f: arrow(f.to_arrow(), pa.ipc.new_stream, rows=7),
}
TRUTH, SCORES = [0, 1, 1, 0, 1], [0.1, 0.7, 0.2, 0.3, 0.9]
CONFUSION = [[2, 0], [1, 2]]


@pytest.mark.parametrize("cells", [typed.BATCH_CELLS, 100])
@pytest.mark.parametrize("name", ARRAY_FILES)
def test_saved_as_arrays(name, cells, clean, monkeypatch):
    monkeypatch.setattr(typed, "BATCH_CELLS", cells)
    assert figures(write(name, ARRAY_FILES[name](clean)), **KEYS) == expected(clean)


@pytest.mark.parametrize("name", ARRAY_FILES)
def test_an_error_names_the_row(name, monkeypatch):
    monkeypatch.setattr(typed, "BATCH_CELLS", 4)
    frame = pl.DataFrame({"truth": list("01101"), "score": [0.1, 0.7, 0.2, 7.0, 0.9]})
    assert f"{name}, row 4" in refusal(write(name, ARRAY_FILES[name](frame)))


@pytest.mark.parametrize("shape", [(5,), (5, 1), (5, 1, 1)])
@pytest.mark.parametrize("kind", ["<f8", ">f4", "f2"])
def test_an_array_of_one_dimension_is_one_column(kind, shape):
    scores = write("s.npy", npy(np.array(SCORES, kind).reshape(shape)))
    truth = write("t.npy", npy(np.array(TRUTH, bool)))
    assert model({"file": scores, "threshold": 0.7}, truth_file=truth)["confusion"] == CONFUSION


@pytest.mark.parametrize("order", "CF")
def test_an_array_of_two_dimensions_has_columns_by_position(order):
    write("a.npy", npy(np.array(np.column_stack([SCORES, TRUTH]), order=order)))
    assert model("a.npy", columns={"truth": 2, "score": 1})["confusion"] == CONFUSION
    assert "by position" in refusal("a.npy")


def test_field_names_may_be_in_any_script():
    array = np.rec.fromarrays([TRUTH, SCORES], names=["истина", "score"])
    write("a.npy", npy(array, version=(3, 0)))
    assert model("a.npy", columns={"truth": "истина"})["confusion"] == CONFUSION


@pytest.mark.parametrize("order", "CF")
def test_in_an_npz_an_array_of_two_dimensions_holds_lists(order):
    probs = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.5, 0.1, 0.4]], "f4", order=order)
    write("a.npz", npz(y_true=np.array([b"a", b"b", b"c"]), probs=probs))
    found = model("a.npz", classes=list("abc"))
    assert found["confusion"] == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]
    assert found["metrics"]["log_loss"]["value"] == pytest.approx(-np.log([0.7, 0.8, 0.4]).mean())


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (np.array([Trap()] * 5), "Python objects"),
        (np.zeros((5, 2, 2)), "the shape (5, 2, 2)"),
        (np.array(3), "the shape ()"),
        (np.array(["ok", "fraud"]), "a length of"),
        (np.arange(9), "a length of"),
        (np.zeros(5, complex), '"complex128"'),
    ],
)
def test_an_array_that_is_no_column_matters_only_if_it_is_used(other, words):
    write("a.npz", npz(other=other, truth=TRUTH, score=SCORES))
    assert model("a.npz")["confusion"] == CONFUSION
    message = refusal("a.npz", slices=["other"])
    assert words in message
    assert '"other"' in message
    assert not Path("unpickled").exists()


def test_an_array_of_objects_is_refused_with_advice_that_works():
    values = np.array(["a", "b", "b"], object)
    write("t.txt", "truth\na\nb\na\n")
    assert "numpy.array(values.tolist())" in refusal(write("a.npy", npy(values)))
    write("a.npy", npy(np.array(values.tolist())))
    assert model("a.npy", truth_file="t.txt")["confusion"] in ([[1, 1], [0, 1]], [[1, 0], [1, 1]])


def test_arrays_saved_one_after_another_are_refused():
    assert "one call of `numpy.save`" in refusal(write("a.npy", npy(SCORES) + npy(SCORES)))


@pytest.mark.parametrize("name", ARRAY_FILES)
def test_a_file_that_is_cut_short_is_refused(name, clean):
    assert "cut short" in refusal(write(name, ARRAY_FILES[name](clean)[:-50]), **KEYS)


SMALL = scored(12, 0.4, region=["n", "s"] * 6).cast({"truth": pl.String})
SOUND = {name: save(SMALL) for name, save in (ARRAY_FILES | {"a.parquet": parquet}).items()}


@settings(max_examples=200)
@given(st.sampled_from(list(SOUND)), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_random_damage_gives_a_result_or_our_own_error(capfd, name, place, patch):
    start = int(place * len(SOUND[name]))
    write(name, SOUND[name][:start] + patch + SOUND[name][start + len(patch) :])
    with contextlib.suppress(reportgen.ReportgenError):
        assert model(name, slices=["region"])["rows"] > 0
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("point", [0xD831, 0x110000])
def test_text_that_is_no_unicode_is_refused(point):
    labels = np.array([97, 98, point], np.uint32).view("U1")
    assert "the text is damaged" in refusal(
        write("p.npy", npy(labels)), truth_file=write("t.txt", "a\nb\nb\n")
    )
