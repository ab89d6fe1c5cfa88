"""Files in the shapes that other tools write, as docs/exporting.md lists them."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from tests.data.made_up import advised, built, built_by_init, csv, lines, made_up
from tests.support import refusal, review, write

CODES, WORDS, SEVERAL = made_up("0", "1"), made_up("no", "yes"), made_up("cat", "dog", "eel")
NAMES, SIGNS, NUMBERED = made_up("ham", "spam"), made_up("-1", "1"), made_up("1", "2", "3")


def pycaret_3(m):
    return csv(
        m.features()
        | {"Purchase": m.truth, "prediction_label": m.predicted, "prediction_score": m.confidence}
    )


def pycaret_2(m):
    return csv(m.features() | {"Purchase": m.truth, "Label": m.predicted, "Score": m.confidence})


def h2o(m):
    scores = m.by_class("p{}" if m.classes[0].isdecimal() else "{}")
    return csv({"predict": m.predicted, **scores, "response": m.truth})


def sas_logistic(m):
    return csv(
        m.features() | {"y": m.truth, "F_y": m.truth, "I_y": m.predicted} | m.by_class("P_{}")
    )


def sas_miner(m):
    outputs = {"I_BAD": m.predicted} | dict(reversed(m.by_class("P_BAD{}").items()))
    return csv({"Obs": range(1, len(m.truth) + 1), "BAD": m.truth} | m.features() | outputs)


def tidymodels(m):
    rows = {"id": "train/test split", ".row": range(1, len(m.truth) + 1), "Kind": m.truth}
    return csv({".pred_class": m.predicted} | m.by_class(".pred_{}") | rows | {".config": "pre0"})


def caret(m):
    order = np.arange(len(m.truth))
    rows = {"rowIndex": order + 1, "mtry": 2, "Resample": [f"Fold{i % 5 + 1}" for i in order]}
    return csv({"pred": m.predicted, "obs": m.truth} | m.by_class() | rows)


def weka(m, *, distribution=False):
    def row(i, truth, predicted):
        labels = [f"{m.classes.index(label) + 1}:{label}" for label in (truth, predicted)]
        labels[0] = re.sub(r":(.* .*)", r":'\1'", labels[0])
        starred = [f"*{p}" if c == predicted else str(p) for c, p in zip(m.classes, m.scores[i])]  # noqa: B905
        scores = starred if distribution else [str(m.confidence[i])]
        return ",".join([str(i + 1), *labels, "" if truth == predicted else "+", *scores])

    last = "distribution" + "," * (len(m.classes) - 1) if distribution else "prediction"
    top = ["", "", "=== Predictions on test data ===", "", f"inst#,actual,predicted,error,{last}"]
    return lines("p.csv", [*top, *map(row, range(len(m.truth)), m.truth, m.predicted), ""])


def weka_distribution(m):
    return weka(m, distribution=True)


def ml_net(m):
    schema = ["TextLoader{", "  header+", "  sep=tab", *["  col=Age:R4:1"] * 40, "}"]
    age, positive = m.features()["age"], m.scores[:, 1]
    columns = [m.truth, age, age, m.predicted, logit(positive).round(5), positive]
    header = ["Label", "Age", "Age", "PredictedLabel", "Score", "Probability"]
    table = pd.DataFrame(zip(*columns, strict=True), columns=header).to_csv(sep="\t", index=False)
    return write("p.txt", "".join(f"#@ {line}\n" for line in schema) + table)


def azure_ml(m):
    if len(m.classes) > 2:
        scores = m.by_class('Scored Probabilities for Class "{}"')
    else:
        scores = {"Scored Probabilities": m.scores[:, 1]}
    return csv(m.features() | {"kind": m.truth, "Scored Labels": m.predicted} | scores)


def rapidminer(m):
    outputs = m.by_class("confidence({})") | {"prediction(Churn)": m.predicted}
    return csv(m.features() | {"Churn": m.truth} | outputs, sep=";")


WITH_THEIR_TRUTH = [
    (pycaret_3, NAMES),
    (pycaret_3, SEVERAL),
    (h2o, CODES),
    (h2o, made_up("ham", "spam", cut=0.3)),
    (h2o, SEVERAL),
    (sas_logistic, CODES),
    (sas_miner, CODES),
    (tidymodels, WORDS),
    (tidymodels, SEVERAL),
    (caret, NAMES),
    (caret, SEVERAL),
    (weka, NAMES),
    (weka, SEVERAL),
    (weka_distribution, NAMES),
    (weka_distribution, SEVERAL),
    (weka, made_up("float glass", "lamp")),
    (weka_distribution, made_up("float glass", "table ware", "lamp")),
    (ml_net, CODES),
    (azure_ml, NAMES),
    (azure_ml, SEVERAL),
    (rapidminer, WORDS),
]


def named(value):
    return "-".join(value.classes) if hasattr(value, "classes") else value.__name__


@pytest.mark.parametrize("way", [built, built_by_init])
@pytest.mark.parametrize(("shape", "made"), WITH_THEIR_TRUTH, ids=named)
def test_a_file_is_right_with_no_setting(shape, made, way, cli):
    only_a_confidence = shape in (pycaret_3, weka) and len(made.classes) > 2
    made.check(way(cli, shape(made)), auc=not only_a_confidence)


@pytest.mark.parametrize("command", ["build", "init"])
@pytest.mark.parametrize(
    ("shape", "made"), [(pycaret_2, CODES), (pycaret_2, NAMES), (pycaret_3, CODES)], ids=named
)
def test_a_file_is_right_with_the_flags_that_its_error_gives(shape, made, command, cli):
    status, _, errors = cli(command, name := shape(made))
    assert status == 2
    flags = shlex.split(re.search(r"\(or (--truth Purchase[^)]*)\)", errors)[1])
    made.check({"build": built, "init": built_by_init}[command](cli, name, *flags))


def records(m, top=None):
    return [[{"label": c, "score": p} for c, p in row[:top]] for row in m.ranked()]


def pipeline(m):
    return write("p.json", json.dumps([row[0] for row in records(m)]))


def top_k(m):
    return write("p.json", json.dumps(records(m), indent=1))


def top_k_lines(m):
    return lines("p.jsonl", map(json.dumps, records(m)))


def top_k_spread_by_pandas(m):
    return csv(records(m))


def top_k_in_a_cell(m):
    return csv({"text": [f"Text {i}, with a comma" for i in range(len(m.truth))], "o": records(m)})


def top_k_in_parquet(m):
    return write("p.parquet", pd.DataFrame({"output": records(m)}).to_parquet())


def top_two(m):
    return write("p.json", json.dumps(records(m, 2)))


def zero_shot_rows(m):
    return [
        {"sequence": f"Text {i}", "labels": [c for c, _ in row], "scores": [p for _, p in row]}
        for i, row in enumerate(m.ranked())
    ]


def zero_shot(m):
    return write("p.json", json.dumps(zero_shot_rows(m)))


def zero_shot_lines(m):
    return lines("p.jsonl", map(json.dumps, zero_shot_rows(m)))


def zero_shot_csv(m):
    return csv(zero_shot_rows(m))


def zero_shot_in_a_cell(m):
    return csv({"result": zero_shot_rows(m)})


def mappings(m):
    return csv({"out": [dict(row) for row in m.ranked()]})


AWKWARD = made_up("it's late, or lost", 'a "big" bill', "café: cold")
OF_PIPELINES = [top_k, top_k_lines, top_k_spread_by_pandas, top_k_in_a_cell, top_k_in_parquet]
OF_PIPELINES += [zero_shot, zero_shot_lines, zero_shot_csv, zero_shot_in_a_cell, mappings]


@pytest.mark.parametrize("made", [NAMES, AWKWARD], ids=["two", "awkward names"])
@pytest.mark.parametrize("shape", OF_PIPELINES)
def test_scores_go_by_the_class_beside_them_and_not_by_their_place(shape, made, cli):
    made.check(built_by_init(cli, shape(made), csv({"label": made.truth}, "t.csv")))


def test_ranked_lists_are_not_read_in_the_order_of_classes():
    frame = pd.DataFrame(zero_shot_rows(SEVERAL)).assign(truth=SEVERAL.truth)
    SEVERAL.check(review(frame, classes=SEVERAL.classes, columns={"scores": "scores"}))


@pytest.mark.parametrize(
    ("shape", "made"), [(pipeline, NAMES), (pipeline, SEVERAL), (top_two, SEVERAL)], ids=named
)
def test_the_best_classes_alone_give_a_prediction_and_a_confidence(shape, made, cli):
    results = built_by_init(cli, shape(made), csv({"label": made.truth}, "truth.csv"))
    made.check(results, auc=len(made.classes) == 2)
    assert results["models"][0]["calibration"]


def test_a_pipelines_default_labels_are_the_classes_numbers(cli):
    output = pipeline(made_up("LABEL_0", "LABEL_1"))
    CODES.check(built_by_init(cli, output, csv({"label": CODES.truth}, "t.csv")))


def test_a_pipelines_own_labels_get_the_setting_that_matches_them():
    made, truth = made_up("NEGATIVE", "POSITIVE"), csv({"label": CODES.truth}, "t.csv")
    assert "`classes: {0: NAME, 1: NAME}`" in refusal(pipeline(made), truth_file=truth)
    CODES.check(review(pipeline(made), truth_file=truth, classes=dict(enumerate(made.classes))))
    assert "CLASS: value.NEGATIVE" in refusal(top_k(made), truth_file=truth)
    scores = {0: "value.NEGATIVE", 1: "value.POSITIVE"}
    CODES.check(review(top_k(made), truth_file=truth, columns={"scores": scores}))


@pytest.mark.parametrize("made", [NAMES, SEVERAL], ids=named)
@pytest.mark.parametrize("k", [1, 2, None])
def test_fasttext(made, k, cli):
    output = (" ".join(f"__label__{c} {p + 1e-5}" for c, p in row[:k]) for row in made.ranked())
    texts = (f"__label__{c} some{' more,' * (i % 4)} words" for i, c in enumerate(made.truth))
    results = built_by_init(cli, lines("p.txt", output), lines("news.test", texts))
    made.check(results, auc=len(made.classes) == 2 or k is None)


def libsvm(m):
    rows = (f"{label} {p[1]} {p[0]}" for label, p in zip(m.predicted, m.scores, strict=True))
    return lines("p.txt", ["labels 1 -1", *rows])


def test_libsvm(cli):
    cases = (
        f"{int(c):+d} 1:0.5 {i % 3 + 2}:-1{' 9:1' * (i % 2)} " for i, c in enumerate(SIGNS.truth)
    )
    SIGNS.check(built_by_init(cli, libsvm(SIGNS), lines("heart_scale.t", cases)))


def test_libsvms_predictions_are_not_taken_for_the_truth():
    message = refusal(libsvm(SIGNS))
    assert '"labels" could be the true label or the model\'s own prediction' in message
    assert "this file has no true labels" in message


def vw(m, tag=""):
    rows = (" ".join(f"{c}:{p}" for c, p in zip(m.classes, row, strict=True)) for row in m.scores)
    return lines("p.txt", (row + tag for row in rows))


@pytest.mark.parametrize("tag", ["", " case"])
@pytest.mark.parametrize(
    "case", ["{} |f a:0.5 b", "{} 'case|words a b", "{} | a:1 b:2", "{} | a{}"]
)
def test_vowpal_wabbit(case, tag, cli):
    truth = lines("test.vw", (case.format(c, " b," * int(c)) for c in NUMBERED.truth))
    NUMBERED.check(built_by_init(cli, vw(NUMBERED, tag), truth))


def test_vowpal_wabbits_scores_may_be_named_by_position():
    entry = {"file": vw(NUMBERED), "header": False, "columns": {"scores": [1, 2, 3]}}
    NUMBERED.check(review(entry, classes=[1, 2, 3], truth_file=lines("t.txt", NUMBERED.truth)))


def test_wekas_plain_text_is_refused_with_the_option_for_csv():
    text = ["=== Predictions on test data ===", "", " inst#     actual  predicted error prediction"]
    text += ["     1 1:tested_n 1:tested_n       0.9", "     2 2:tested_p 1:tested_n   +   0.6"]
    assert "prediction.CSV -distribution" in refusal(lines("p.txt", text))


def test_a_pipelines_logits_are_one_model(cli):
    logits = [[{"label": c, "score": np.log(p)} for c, p in row] for row in NAMES.ranked()]
    truth = csv({"label": NAMES.truth}, "t.csv")
    NAMES.check(built_by_init(cli, write("p.json", json.dumps(logits)), truth))


def test_where_the_model_predicts_codes_any_column_of_as_many_labels_is_offered():
    columns = {"Records": WORDS.truth[::-1], "Status": NAMES.truth, "prediction": CODES.predicted}
    assert advised(refusal(csv(columns))) == [
        {"columns": {"truth": n}} for n in ("Records", "Status")
    ]
