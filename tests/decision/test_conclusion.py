"""Which model is chosen, and the words for it."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from tests.pages import page_one
from tests.support import banded, counts, labelled, refusal, review, scored

BOTH_ORDERS = pytest.mark.parametrize("order", [1, -1])
# Their balanced accuracies are 90%, 89.4%, 75% and 50%.
STRONG, NEARLY = counts(900, 100, 150, 1350), counts(888, 112, 150, 1350)
FAIR, GUESSER = counts(750, 250, 375, 1125), counts(5000, 5000, 7500, 7500)


def concluded(order=1, keys=None, **models):
    named = [{"name": name} | model for name, model in models.items()]
    return review(*named[::order], **(keys or {}))["conclusion"]


def times(model, factor):
    return counts(*(factor * cell for cell in model["counts"].values()))


@BOTH_ORDERS
def test_a_clear_winner_is_named_with_its_figures(order):
    found = concluded(order, Strong=STRONG, Fair=FAIR)
    assert (found["choice"], found["basis"]) == ("Strong", "balanced_accuracy")
    assert found["text"] == (
        "Use Strong. The measure is balanced accuracy, which counts every class equally. Strong "
        "scores 90% and Fair 75%, a lead that is beyond chance and large enough to matter. "
        "Guessing at random gets 50%."
    )


@BOTH_ORDERS
@pytest.mark.parametrize(
    ("factor", "gap"), [(1, "a gap that could be chance"), (1000, "a gap too small to matter")]
)
def test_a_lead_must_be_both_real_and_large(order, factor, gap):
    found = concluded(order, Strong=times(STRONG, factor), Nearly=times(NEARLY, factor))
    assert (found["choice"], found["contenders"]) == (None, ["Strong", "Nearly"])
    assert found["text"].startswith("Too close to call.")
    assert gap in found["text"]
    assert ("test on more cases" in found["next_step"]) == (factor == 1)


@pytest.mark.parametrize(
    ("rival", "words"),
    [
        (counts(18, 2, 6, 24), "A scores 85% and B 85%, and either could be the better."),
        (counts(14, 6, 11, 19), "B 67%, but the test is too small to show that this is more"),
    ],
)
def test_on_few_cases_the_words_fit_the_gap_and_ask_for_more(rival, words):
    found = concluded(
        1,
        {"limits": {"difference-not-significant": {"alpha": 0.01}}},
        A=counts(18, 2, 6, 24),
        B=rival,
    )
    assert words in found["text"]
    assert found["next_step"].startswith("Test on more cases of “positive”.")


def test_the_spec_can_say_what_lead_matters():
    keys = {"limits": {"difference-not-significant": {"margin": 0.001}}}
    assert concluded(1, keys, A=times(STRONG, 1000), B=times(NEARLY, 1000))["choice"] == "A"


def test_a_winner_must_beat_every_rival():
    found = concluded(Fair=FAIR, Nearly=NEARLY, Strong=STRONG)
    assert (found["choice"], found["contenders"]) == (None, ["Strong", "Nearly"])


@BOTH_ORDERS
def test_a_model_that_fails_a_gate_is_not_chosen(order):
    keys = {"gates": [{"metric": "fpr", "max": 0.05}]}
    found = concluded(order, keys, Strong=STRONG, Careful=counts(600, 400, 20, 980))
    assert found["choice"] == "Careful"
    assert "Strong fails the gate on false positive rate." in found["text"]


def test_none_is_fit_where_all_fail_a_gate():
    found = concluded(1, {"gates": [{"metric": "recall", "min": 0.95}]}, A=STRONG, B=FAIR)
    assert (found["choice"], found["contenders"]) == (None, [])
    assert found["text"].startswith("No model is fit for use. A and B fail the gate on recall.")
    assert found["next_step"] == "Meet the gate on recall, or have its owner change it."


@BOTH_ORDERS
def test_a_model_with_unsound_figures_is_not_chosen(order):
    leaky, honest = labelled(1000, 0, 0, 1000), labelled(750, 250, 250, 750)
    seen = {"training_file": {"data": pl.DataFrame({"id": range(900)})}}
    found = concluded(
        order,
        seen,
        Leaky={"data": leaky.with_row_index("id")},
        Honest={"data": honest.with_row_index("id", offset=5000)},
    )
    assert found["choice"] == "Honest"
    assert "The test may flatter Leaky." in found["text"]


@pytest.mark.parametrize(
    ("model", "opening", "step"),
    [
        (GUESSER, "Not fit for use. A is no better than guessing.", "Go back to the inputs"),
        (counts(100, 900, 900, 100), "Not fit for use. A is worse than guessing.", "Check whether"),
        (counts(6, 4, 4, 6), "Too little data to judge. A is not shown to", "Test on more cases."),
        (counts(0, 0, 5, 95), "Too little data to judge. A cannot be", "Test on cases of every"),
    ],
)
def test_a_lone_model_without_shown_skill_is_not_chosen(model, opening, step):
    found = concluded(A=model)
    assert found["choice"] is None
    assert found["text"].startswith(opening)
    assert found["next_step"].startswith(step)


@pytest.mark.parametrize(
    ("model", "opening"),
    [
        (STRONG, "Good for flagging cases."),
        (counts(600, 400, 400, 600), "Of some use for flagging cases."),
        ({"data": scored(20_000)}, "Good for ranking cases. Its probabilities can be taken"),
        ({"data": scored(), "threshold": 0.2}, "Good for ranking and flagging cases."),
        (
            {"data": scored().with_columns(pl.col("score").sqrt())},
            "Good for ranking cases. Its probabilities cannot be taken",
        ),
        (
            {"matrix": [[950, 50, 0], [0, 950, 50], [350, 350, 300]]},
            "Good for labelling cases, but not in every class.",
        ),
    ],
)
def test_a_lone_model_is_told_what_it_is_good_for(model, opening):
    found = concluded(A=model)
    assert (found["choice"], found["text"][: len(opening)]) == ("A", opening)


def test_a_close_challenger_does_not_unseat_the_champion_but_a_clear_one_does():
    close = concluded(1, {"champion": "Old"}, New=STRONG, Old=NEARLY)
    assert (close["choice"], close["next_step"][:23]) == (None, "Keep the champion, Old:")
    assert concluded(1, {"champion": "Old"}, New=STRONG, Old=FAIR)["choice"] == "New"


@BOTH_ORDERS
def test_of_close_models_the_one_without_a_warning_is_preferred(order):
    frame = scored(5000)
    skewed = frame.with_columns(pl.col("score").sqrt())
    found = concluded(order, Sound={"data": frame}, Skewed={"data": skewed})
    assert (found["choice"], found["next_step"]) == (
        None,
        "To break the tie, prefer Sound, which has no open warning. Skewed has one: its "
        "probabilities are too high. Then choose a threshold.",
    )


def test_the_first_step_is_about_the_chosen_model():
    rival = scored(5000, separation=1).with_columns(pl.col("score").sqrt())
    found = concluded(Sound={"data": scored(5000)}, Skewed={"data": rival})
    assert (found["choice"], found["next_step"][:19]) == ("Sound", "Choose a threshold.")


def test_models_on_unlike_test_sets_are_not_ranked():
    found = concluded(A=STRONG, B=counts(75, 25, 2500, 7500))
    assert (found["choice"], found["headline"]) == (None, "The models cannot be compared yet.")


SCORED = {"data": scored()}
COSTS = {"costs": {"false_positive": 1, "false_negative": 4}}


@pytest.mark.parametrize(
    ("model", "keys", "basis", "words"),
    [
        (SCORED, {"deployment": COSTS | {"capacity": 0.1}}, "recall", "recall at that capacity"),
        (SCORED, {"deployment": COSTS}, "cost", "Cost decides"),
        (SCORED, {}, "roc_auc", "the measure is ROC AUC"),
        (SCORED | {"threshold": 0.3}, {}, "balanced_accuracy", "measure is balanced accuracy"),
        ({"matrix": (20 * np.eye(3, dtype=int) + 2).tolist()}, {}, "f1_macro", "F1 (macro)"),
        (SCORED, {"deployment": COSTS, "primary": "brier"}, "brier", "asks; lower is better"),
    ],
)
def test_the_basis_follows_the_spec_and_is_named(model, keys, basis, words):
    found = concluded(1, keys, A=model)
    assert (found["basis"], words in found["text"]) == (basis, True)


@BOTH_ORDERS
@pytest.mark.parametrize(
    ("keys", "choice"),
    [
        ({"primary": "recall"}, "Bold"),
        ({"primary": "precision"}, "Timid"),
        ({"primary": "fpr"}, "Timid"),
        ({"primary": "fnr"}, "Bold"),
        ({"deployment": {"costs": {"false_positive": 1, "false_negative": 2}}}, "Bold"),
        ({"deployment": {"costs": {"false_positive": 2, "false_negative": 1}}}, "Timid"),
        ({"deployment": {"capacity": 0.3}}, "Timid"),
    ],
)
def test_the_basis_picks_the_model_in_its_own_direction(order, keys, choice):
    bold, timid = counts(950, 50, 350, 650), counts(650, 350, 50, 950)
    assert concluded(order, keys, Bold=bold, Timid=timid)["choice"] == choice


@pytest.mark.parametrize("keys", [{"primary": "roc_auc"}, {"deployment": {"capacity": 0.05}}])
def test_a_threshold_that_the_basis_does_not_use_bars_no_model(keys):
    sharp = {"data": scored(4000), "threshold": 0.999}
    found = concluded(
        1, keys, Sharp=sharp, Blunt={"data": scored(4000, separation=1), "threshold": 0.2}
    )
    assert (found["choice"], found["next_step"][:25]) == ("Sharp", "Choose another threshold:")


def test_labels_do_not_beat_scores_that_only_lack_a_threshold():
    labels = scored(4000, separation=1).select("id", "truth", prediction=pl.col("score") > 0.2)
    timid = scored(4000).with_columns(pl.col("score") / 3)
    found = concluded(Labels={"data": labels.cast(int)}, Timid={"data": timid})
    assert (found["choice"], found["next_step"][:29]) == (None, "Choose a threshold for Timid,")


def test_a_gate_that_the_capacity_would_break_is_the_first_step():
    keys = {"deployment": {"capacity": 0.1}, "gates": [{"metric": "recall", "min": 0.7}]}
    frame = banded({0.9: (600, 400), 0.6: (200, 800), 0.1: (200, 7800)})
    assert concluded(1, keys, A={"data": frame, "threshold": 0.5})["next_step"] == (
        "Find more capacity, or have the gate on recall changed. It asks for 70%, and within the "
        "capacity A finds 60%."
    )


def test_a_gate_failed_at_an_assumed_threshold_says_so():
    found = concluded(1, {"gates": [{"metric": "recall", "min": 0.8}]}, A=SCORED)
    assert "A fails the gate on recall at the assumed threshold." in found["text"]
    assert found["next_step"].startswith("Choose a threshold that meets the gate on recall")


@pytest.mark.parametrize(
    ("model", "keys", "words"),
    [
        (counts(80, 20, 150, 750), {"primary": "accuracy"}, "does no better than calling every"),
        (
            {"data": scored().with_columns(pl.col("score").pow(0.1))},
            {"primary": "brier"},
            "states chances that do worse than the base rate",
        ),
        (
            {"matrix": [[90, 10, 0], [10, 90, 0], [50, 50, 0]]},
            {"primary": "recall", "classes": ["a", "b", "{c}"], "positive": "{c}"},
            "finds no case of “{c}”",
        ),
    ],
)
def test_a_model_that_is_no_better_than_none_on_the_basis_is_not_fit(model, keys, words):
    assert concluded(1, keys, A=model)["text"].startswith(f"Not fit for use. A {words}")


def test_a_model_that_ranks_but_names_one_class_is_not_called_good_at_labelling():
    random = np.random.default_rng(0)
    truth = random.choice(3, 3000, p=[0.8, 0.1, 0.1])
    scores = softmax(0.3 * random.normal(1.5 * np.eye(3)[truth]) + np.log([8, 1, 1]), axis=1)
    results = review(pl.DataFrame({"truth": truth, "scores": scores}))
    said = "Good for ranking cases, but not shown to be of use for labelling them."
    assert (results["conclusion"]["headline"], results["verdicts"][0]["place"]) == (said, "limited")


def test_a_model_that_costs_more_than_none_is_not_fit():
    keys = {"deployment": {"costs": {"false_positive": 20, "false_negative": 1}}}
    found = concluded(1, keys, A=STRONG)  # 3,100 against the 1,000 of missing every case
    assert found["text"].startswith("Not fit for use. A costs no less than flagging nobody.")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"primary": "recal"}, 'Did you mean "recall"?'),
        ({"primary": "cost"}, "no costs are stated. Add `deployment.costs`."),
        ({"primary": "roc_auc"}, '`roc_auc` needs scores, and "A" has none.'),
        ({"primary": "f1_macro"}, "needs three or more classes"),
        ({"primary": "prevalence"}, "neither more nor less of it is better"),
        ({"primary": "lr_positive"}, "one with no false alarm has no figure"),
        ({"headline": ["recall", "brier"]}, "`brier` needs probabilities, and no model has them."),
    ],
)
def test_a_metric_that_the_data_cannot_give_is_refused(keys, message):
    assert message in refusal(STRONG, **keys)


def test_the_reviewers_opinion_is_marked_and_changes_nothing():
    keys = {"review": {"opinion": "Fit for use <now>."}}
    assert "The reviewer's opinion: Fit for use <now>." in page_one(GUESSER, **keys)
    assert concluded(1, keys, A=GUESSER) == concluded(A=GUESSER)
