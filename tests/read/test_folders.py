"""Which files of a folder or a glob hold the table."""

import json
import os
from pathlib import Path
from urllib.parse import quote

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.errors import DataError
from reportgen.read.indexed import current_parts
from reportgen.spec.folder import Folder
from tests.read.test_formats import parquet
from tests.support import labelled, model, refusal, review, write

OLD, NEW = labelled(1, 9, 9, 1), labelled(4, 1, 2, 3)
NEW_CONFUSION = [[3, 2], [1, 4]]


def commit(version, *actions):
    write(f"t/_delta_log/{version:020}.json", "".join(json.dumps(a) + "\n" for a in actions))


def add(name, frame, **more):
    write(f"t/{name}", parquet(frame))
    return {"add": {"path": quote(name, safe="/="), **more}}


def remove(name):
    return {"remove": {"path": quote(name, safe="/=")}}


def overwritten():
    commit(0, {"protocol": {"minReaderVersion": 1}}, add("day=1 May/a.parquet", OLD))
    commit(1, add("day=1 May/b.parquet", NEW), remove("day=1 May/a.parquet"))


def notes(results):
    return " ".join(note["text"] for note in results["data"])


@pytest.mark.parametrize(
    "source", ["t", "t/**/*.parquet", "t/day=1 May", "t/day=1 May/*", "*/*/*.parquet"]
)
def test_a_delta_table_is_its_live_rows(source):
    overwritten()
    write("t/day=1 May/never-committed.parquet", parquet(OLD))
    results = review(source)
    assert results["models"][0]["confusion"] == NEW_CONFUSION
    assert [i["path"] for i in results["provenance"]["inputs"]] == ["t/day=1 May/b.parquet"]
    assert "version 1 of a Delta table. Passed over 2 files" in notes(results)


def test_a_delta_part_that_is_named_is_read():
    overwritten()
    assert model("t/day=1 May/a.parquet")["rows"] == OLD.height


def test_a_delta_part_that_one_commit_adds_and_removes_is_live():
    commit(0, add("a.parquet", NEW))
    commit(1, add("a.parquet", NEW), remove("a.parquet"))
    assert model("t")["confusion"] == NEW_CONFUSION


def test_a_delta_log_that_starts_at_a_checkpoint():
    kept = [add("a.parquet", OLD), add("b.parquet", NEW.head(4))]
    commit(11, remove("a.parquet"), add("c.parquet", NEW.tail(6)))
    pq.write_table(pa.Table.from_pylist(kept), f"t/_delta_log/{10:020}.checkpoint.parquet")
    assert model("t")["confusion"] == NEW_CONFUSION


@pytest.mark.parametrize(
    ("version", "action", "words"),
    [
        (2, {"add": {"path": "c", "deletionVector": {"cardinality": 3}}}, "deletion vectors"),
        (2, {"metaData": {"configuration": {"delta.columnMapping.mode": "id"}}}, "column mapping"),
        (2, {"protocol": {"readerFeatures": ["catalogManaged"]}}, '"catalogManaged"'),
        (2, {"add": {"path": "s3://bucket/c.parquet"}}, "parts in other places"),
        (2, {"add": "c"}, "cannot be read"),
        (3, {"commitInfo": {}}, "incomplete"),
    ],
)
def test_a_delta_table_whose_files_do_not_tell_is_refused(version, action, words):
    overwritten()
    commit(version, action)
    message = refusal("t/*/*.parquet")
    assert words in message
    assert "Export the rows" in message


def test_a_delta_table_that_lacks_a_part_is_refused():
    overwritten()
    commit(2, {"add": {"path": "lost.parquet"}})
    assert '"lost.parquet", which is not there' in refusal("t")


def test_a_glob_of_only_deleted_parts_is_refused():
    overwritten()
    assert "none of these files" in refusal("t/*/a*.parquet")


def test_a_confined_folder_reads_no_log_outside_itself(tmp_path):
    overwritten()
    log = Path(f"t/_delta_log/{1:020}.json")
    log.symlink_to(log.rename(tmp_path / "outside.json"))
    with pytest.raises(DataError, match="its log in another folder"):
        current_parts(Folder(root=tmp_path / "t", confined=True), ".")


@pytest.mark.parametrize("source", ["t", "t/data/*.parquet"])
@pytest.mark.parametrize(
    ("marker", "kind"), [("metadata/00001-a.metadata.json", "Iceberg"), (".hoodie/x", "Hudi")]
)
def test_iceberg_and_hudi_tables_are_refused(marker, kind, source):
    write(f"t/{marker}", "{}")
    write("t/data/a.parquet", parquet(NEW))
    message = refusal(source)
    assert f"{kind} table" in message
    assert "Export the rows" in message


@pytest.mark.parametrize("source", ["d/test", "d/test/*.arrow"])
def test_a_saved_hugging_face_dataset_is_read_without_its_caches(source):
    write("d/dataset_dict.json", '{"splits": ["test"]}')
    write("d/test/state.json", '{"_data_files": [{"filename": "data-0.arrow"}]}')
    write("d/test/dataset_info.json", "{}")
    NEW.write_ipc_stream("d/test/data-0.arrow")
    OLD.write_ipc_stream("d/test/cache-5f.arrow")
    assert model(source)["confusion"] == NEW_CONFUSION
    assert "splits of a Hugging Face dataset. Name one's folder" in refusal("d")


@pytest.mark.parametrize("source", ["out", "out/**/*.parquet", "out/**", "o*/**/*.parquet"])
def test_unfinished_and_hidden_parts_are_passed_over(source):
    write("out/part-0.parquet", parquet(NEW))
    write("out/_temporary/0/task/part-1.parquet", parquet(OLD))
    write("out/.ipynb_checkpoints/part-0-checkpoint.parquet", parquet(OLD))
    results = review(source)
    assert results["models"][0]["confusion"] == NEW_CONFUSION
    assert "hidden or unfinished file" in notes(results)


@pytest.mark.parametrize("source", ["_a/*/*/*.csv", "_*/.b/**/*.csv", "_a/.b"])
def test_a_hidden_folder_that_is_asked_for_is_read(source):
    write("_a/.b/_day=1/p.csv" if ".b" in source else "_a/b/_day=1/p.csv", NEW.write_csv())
    assert model(source)["confusion"] == NEW_CONFUSION


def test_a_glob_on_another_drive(tmp_path, monkeypatch):
    relpath = os.path.relpath

    def as_on_windows(path, start):
        if len({Path(p).relative_to(tmp_path).parts[0] for p in (path, start)}) > 1:
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    write("D/parts/1.csv", NEW.write_csv())
    write("C/spec.yaml", "")
    folder, name = Folder(root=tmp_path / "C"), str(tmp_path / "D/parts/*.csv")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", as_on_windows)
        labels = [folder.label(name, path) for path in folder.files(name)]
    assert labels == ["1.csv"]


def test_brackets_in_the_name_of_a_folder_are_no_wildcard():
    write("run [2]/1.csv", NEW.write_csv())
    write("run [2]/2.csv", pl.DataFrame(schema=NEW.schema).write_csv())
    assert model("run [2]/*.csv")["confusion"] == NEW_CONFUSION
