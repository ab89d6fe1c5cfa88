import contextlib
import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.pipeline import load_spec
from tests.support import EXAMPLE_NAMES, EXAMPLES, write

MODEL = "models:\n  - counts: {tp: 1, fn: 2, fp: 3, tn: 4}\n"


def parsed(text):
    return load_spec(write("spec.yaml", text)).spec


def errors(text):
    with pytest.raises(reportgen.SpecError) as error:
        parsed(text)
    return str(error.value).splitlines()


def test_all_errors_come_at_once_each_with_its_line_and_fix():
    write("trees.csv", "truth,score\n")
    found = errors(
        "titel: x\nmodels:\n  - file: tree.csv\n    treshold: 0.3\nprevalence: 1%\nchampion: "
        "nobody\ngates:\n  - {metric: recal, min: 1}\nconfidence: 95\n"
    )
    expected = [
        (1, 'Did you mean "title"'),
        (3, 'Did you mean "trees.csv"'),
        (4, 'Did you mean "threshold"'),
        (5, "under `deployment`"),
        (6, "unknown model"),
        (8, 'Did you mean "recall"'),
        (9, "between 0 and 1"),
    ]
    assert len(found) == len(expected)
    for message, (line, fix) in zip(found, expected, strict=True):
        assert message.startswith(f"spec.yaml, line {line} ")
        assert fix in message


@pytest.mark.parametrize("classes", [["yes", "no"], ["01", "010"], ["1.10", "1.1"], ["null", "on"]])
def test_labels_stay_as_typed(classes):
    assert parsed(f"{MODEL}classes: [{', '.join(classes)}]").classes == classes


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("1e-3", 0.001),
        ("1:30", 1 / 31),
        ("1%", 0.01),
        ("1 in 1,000", 0.001),
        ("0.5 %", 0.005),
        ("1/8", 0.125),
    ],
)
def test_prevalence_as_people_write_it(text, share):
    assert parsed(
        f"{MODEL}deployment:\n  prevalence: {text}"
    ).deployment.prevalence == pytest.approx(share)


def test_a_key_twice_names_both_lines():
    assert errors(f"title: a\n{MODEL}title: b") == [
        'spec.yaml, line 4: "title" is already set on line 1. Keep one.'
    ]


def test_merge_keys_work():
    spec = parsed(
        "models:\n  - &a {name: A, counts: {tp: 1, fn: 2, fp: 3, tn: 4}}\n  - {<<: *a, name: B}"
    )
    assert [(m.name, m.counts.tn) for m in spec.models] == [("A", 4), ("B", 4)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_specs_as_windows_editors_save_them(encoding):
    write("data/p.csv", "truth,prediction\n1,1\n")
    spec = parsed("title: Café\r\nmodels:\r\n  - file: data\\p.csv\r\n".encode(encoding))
    assert (spec.title, spec.model_names) == ("Café", ["p"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a spec"),
        ("models:\n\t- file: a", "spaces, not tabs"),
        ("models: [{counts: {tp: -1, fn: 2, fp: 3, tn: 4}}]", "not a count"),
        ("models: [{matrix: [[1, 2], [3]]}]", "square"),
        ("models: [{name: A}]", "no data is given"),
        (MODEL + "deployment: {prevalence: 1}", "between 0 and 1"),
        (MODEL + "deployment: {prevalence: {a: 50%, b: 20%}}", "add up to 70.0%"),
        (MODEL + "waivers: [{check: no-skill}]", "waivers[1].reason"),
        (MODEL + "gates: [{metric: recall}]", "no limit"),
        (MODEL + "gates: [{metric: recall, min: 70}]", "add %"),
        (MODEL + "gates: [{metric: recall, min: 0.5, at: deployment}]", "no deployment is stated"),
        (MODEL + "limits: {few-positives: {min_case: 3}}", '"min_cases"'),
        (MODEL + "sections: [findings]", "unknown section"),
        (MODEL + "theme:\n  accent: #ff0000", "in quotes"),
        ("models:\n" + "  - counts: {tp: 1, fn: 2, fp: 3, tn: 4}\n" * 51, "limit is 50"),
        (f"{MODEL}classes: {list(range(1001))}", "1,000"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(18)),
            "expands to over",
        ),
        ("a: &a [*a]", "expands to over"),
        ("a: " + "[" * 50 + "]" * 50, "nested over"),
        ("#" * 8_000_001, "at most 8 MB"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(text, words):
    assert words in "\n".join(errors(text))


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_the_schema_accepts_the_examples_and_not_a_typo(name, cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema")[1]))
    spec = json.loads(
        json.dumps(yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text()), default=str)
    )
    validator.validate(spec)
    assert not validator.is_valid(spec | {"titel": "x"})


RICH = b"""title: T
positive: b
classes: {0: a, 1: b}
columns: {truth: t, score: s}
models:
  - &m {name: A, file: p.csv, threshold: 0.5}
  - {<<: *m, name: B, score_type: logit}
  - {name: C, matrix: [[1, 2], [3, 4]]}
deployment: {prevalence: "1:9", costs: {false_positive: 1, false_negative: 2}, capacity: 9%}
slices: [g, [g, t]]
gates: [{metric: f1, min: 0.1, slice: g}, {severity: note, max: 1}]
limits: {no-skill: {useful_skill: 0.3}}
date: 2026-01-31
"""


@settings(max_examples=250)
@given(
    st.integers(0, len(RICH)),
    st.integers(0, 12),
    st.binary(max_size=3)
    | st.sampled_from([b"[", b"{", b": ", b"\n", b"*m", b"0", b"~", b"[]", b"-", b"!!x "]),
)
def test_random_damage_gives_a_result_or_our_own_error(start, length, patch):
    write("p.csv", "t,s,g\n0,0.1,x\n1,0.8,y\n1,0.3,x\n")
    write("spec.yaml", RICH[:start] + patch + RICH[start + length :])
    with contextlib.suppress(reportgen.ReportgenError):
        assert reportgen.build(Path("spec.yaml")).to_dict()["models"]


@pytest.mark.parametrize(
    ("slices", "waiver", "fix"),
    [
        ("[region]", "check: weak-slice, slice: regoin", 'Did you mean "region"'),
        ("[region]", "check: no-skill, slice: region", "Remove `slice`"),
        ("[]", "check: weak-slice, slice: region", "there are no `slices`"),
        ("[a, b]", "check: weak-slice, slice: [a, b]", "Write a waiver for each column"),
    ],
)
def test_a_waiver_for_a_slice_that_can_have_no_finding_is_refused(slices, waiver, fix):
    (message,) = errors(f"{MODEL}slices: {slices}\nwaivers:\n  - {{{waiver}, reason: Known}}\n")
    assert message.startswith("spec.yaml, line 5 ")
    assert fix in message


def test_a_protected_column_is_a_slice_for_gates_and_waivers():
    spec = parsed(
        f"{MODEL}protected: [sex]\ngates: [{{metric: recall, min: 0.5, slice: sex}}]\n"
        "waivers: [{check: group-disparity, slice: sex, reason: Known}]\n"
    )
    assert spec.slicings == [("sex",)]
