import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen import DataError
from reportgen.read import json_document
from reportgen.read.json_document import LongList, LongObject, parse_document
from tests.support import model, scored, write

TRICKY = st.text(',"{}[]: \\a1', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 99) | TRICKY,
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(TRICKY, inner, max_size=8),
    max_leaves=40,
)


@pytest.fixture(autouse=True)
def all_is_long(monkeypatch):
    for name, size in (("BATCH", 3), ("SINGLY", 1), ("STRETCH", 40)):
        monkeypatch.setattr(json_document, name, size)


def plain(value):
    if isinstance(value, list | LongList):
        return [plain(item) for item in value]
    if isinstance(value, dict | LongObject):
        return {key: plain(item) for key, item in value.items()}
    return value


@settings(max_examples=300)
@given(VALUES, st.sampled_from([None, 0, 2]), st.integers(0, 200), st.sampled_from(["", *',]}:"']))
def test_it_reads_and_refuses_what_the_library_does(value, indent, place, stray):
    text = json.dumps(value, indent=indent)
    assert plain(json_document._Walk(text).document()) == json.loads(text, parse_int=str)
    damaged = text[:place] + stray + text[place + (not stray) :]
    try:
        expected = json_document.parse(damaged, "f", 1)
    except DataError:
        with pytest.raises(DataError, match=r"f, line \d+: this is not valid JSON"):
            parse_document(damaged, "f")
    else:
        assert plain(parse_document(damaged, "f")) == expected


@pytest.mark.parametrize("text", ["[1, 2, 3, 4, 5,]", '{"a": 1, "b": 2, "c": 3, "d": 4, "a": 5}'])
def test_a_last_comma_and_a_key_twice_are_refused(text):
    with pytest.raises(DataError, match="not valid JSON"):
        parse_document(text, "f")


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_every_layout_gives_the_tables_results(orient):
    frame = scored(60, 0.4)
    frame = frame.with_columns(frame["score"].round(4))
    text = frame.to_pandas().to_json(orient=orient, indent=1)
    assert model(write("p.json", text))["metrics"] == model(frame)["metrics"]


def test_columns_whose_keys_come_in_another_order_are_matched_by_them():
    truth = {str(i): i % 2 for i in range(10)}
    columns = {"truth": truth, "prediction": dict(reversed(truth.items()))}
    assert model(write("p.json", json.dumps(columns)))["confusion"] == [[5, 0], [0, 5]]
