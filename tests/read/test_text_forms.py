"""ARFF, headers with gaps, and the two ways of quoting a quote."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.read import text
from reportgen.read.quoting import records
from tests.read.test_formats import workbook
from tests.support import model, refusal, write

HEADER = """\
% Written by hand
@RELATION 'credit, scored'

@ATTRIBUTE truth {bad,'not bad'}
@attribute 'predicted label'\t{bad, 'not bad'} % with a comment
@Attribute region string
@DATA
"""
ROWS = r"""bad,bad,'north, east'
% between the rows

'not bad', bad, "it's" % after a row
"not bad"	'not bad'	'it\'s'
bad,'not bad',?
bad,bad,'100% \\'
%
"""


def groups(found, column):
    return {group["by"][column]: group["rows"] for group in found["slices"]}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.arff", "a.txt"])
def test_arff(name, end):
    write(name, (HEADER + ROWS).replace("\n", end))
    found = model(name, positive="bad", slices=["region"])
    assert found["confusion"] == [[1, 1], [1, 2]]
    assert groups(found, "region") == {"north, east": 1, "it's": 2, "(missing)": 1, "100% \\": 1}


def test_arff_needs_no_settings_and_ignores_those_for_its_header():
    entry = {"header": False, "skip_rows": 7, "columns": {"truth": 1, "prediction": 2}}
    assert model({"file": write("a.arff", HEADER + ROWS)} | entry)["rows"] == 5


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HEADER + "{0 bad, 2 x}\n", "line 8: this is sparse ARFF"),
        (HEADER + "bad,bad,x,{2}\n", 'line 8: the weight "{2}"'),
        (HEADER + ROWS + "bad,bad\n", "line 16: 2 values where the header has 3 attributes"),
        (HEADER + "bad,bad,north east\n", "line 8: 4 values"),
        (HEADER + "bad,bad,'north\n", "line 8: a quotation mark"),
        (HEADER + ROWS + "?,bad,x\n", "line 16"),
        (HEADER, "no rows"),
        (HEADER.removesuffix("@DATA\n"), "no `@data` line"),
        (HEADER.replace("string", "relational"), "line 6: relational ARFF"),
        (HEADER.replace("@DATA", "DATA"), 'line 7: "DATA" has no place'),
    ],
)
def test_bad_arff(content, words):
    assert words in refusal(write("a.arff", content))


CASES = [["r1", 0.9, 1, 1], ["r2", 0.2, 0, 0], ["r3", 0.6, 1, 0], ["r4", 0.2, 0, 0]]


def as_csv(rows):
    csv.writer(buffer := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("save", [as_csv, lambda rows: workbook({"A": rows})])
@pytest.mark.parametrize("title", [[], [["Exported today", "", "", ""]]])
@pytest.mark.parametrize("header", [["", "rf", "cls", ""], ["", "rf", "", ""]])
def test_a_header_with_gaps_is_the_header(header, title, save):
    write("a", save([*title, header, *CASES]))
    assert model("a", columns={"truth": 4, "score": 2})["confusion"] == [[2, 1], [0, 1]]
    assert '"(column 1)", "rf"' in refusal("a")


@pytest.mark.parametrize("title", [["", "Review", "Q3", ""], ["Review", "", "", ""]])
def test_a_title_with_gaps_is_no_header(title):
    write("a.csv", as_csv([title, ["case", "rf", "cls", "seen"], *CASES]))
    assert model("a.csv", columns={"truth": "seen", "score": "rf"})["rows"] == 4


@pytest.mark.parametrize("block", [text.BLOCK_BYTES, 61])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"say \"hi\""', 'say "hi"'),
        (r'"12\", steel"', '12", steel'),
        (r'"{\"path\": \"a\\b\"}"', r'{"path": "a\b"}'),
        ('"one\ntwo \\"2\\"\nthree"', 'one\ntwo "2"\nthree'),
        (r'"C:\data\"', "C:\\data\\"),
        (r'"\\server\a,b\"', "\\\\server\\a,b\\"),
        (r'"a\""b"', r"a\"b"),
        ("C:\\data\\", "C:\\data\\"),
    ],
)
def test_a_backslash_before_a_quote(written, meant, block, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", block)
    # The first such value comes after the rows that tell the dialect.
    rows = "0,plain,0,x\n" * 210 + f'1,{written},1,"y, z"\n\n' * 3
    write("a.csv", "truth,note,prediction,more\n" + rows)
    found = model("a.csv", slices=["note"])
    assert found["confusion"] == [[210, 0], [0, 3]]
    assert groups(found, "note") == {"plain": 210, meant.replace("\n", " "): 3}


def test_lines_are_counted_across_escaped_quotes():
    content = 'truth,score,note\n1,0.9,"5\\""\n0,0.1,a\n1,0.8,"b\n\\"c\\""\n0,high,d\n'
    assert "line 6" in refusal(write("a.csv", content))


TABLES = st.lists(st.lists(st.text('a,\\"\n', max_size=5), min_size=2, max_size=2), max_size=5)


@given(TABLES, st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
def test_no_backslash_changes_a_file_with_doubled_quotes(rows, quoting):
    csv.writer(buffer := io.StringIO(), quoting=quoting, lineterminator="\n").writerows(rows)
    assert [row.cells for row in records(io.StringIO(buffer.getvalue()), ",", 1)] == rows


@pytest.mark.parametrize("limit", [csv.field_size_limit(), 10])
def test_the_csv_modules_limit_is_neither_changed_nor_obeyed(limit):
    before = csv.field_size_limit(limit)
    try:
        write("a.csv", f'truth,score,note\n\n1,0.9,"{"a" * 200_000}"\n0,0.1,b\n')
        assert (model("a.csv")["rows"], csv.field_size_limit()) == (2, limit)
    finally:
        csv.field_size_limit(before)
