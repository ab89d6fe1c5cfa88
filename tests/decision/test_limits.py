"""A limit is set in one place, and every sentence that depends on it follows."""

import numpy as np
import polars as pl
import pytest

from tests.pages import page, section_of, text_of
from tests.support import counts, labelled

ROW = pl.int_range(pl.len())


def said(*models, sections=(), **keys):
    return text_of(page(*models, sections=[*sections, "checks"], **keys))


def assert_turns(usual, changed, *, lost=(), gained=()):
    assert [(s in usual, s in changed) for s in lost] == [(True, False)] * len(lost)
    assert [(s in usual, s in changed) for s in gained] == [(False, True)] * len(gained)


def test_the_level_for_a_lead():
    models = counts(150, 50, 40, 160), counts(130, 70, 55, 145)  # p is about 0.006
    strict = {"difference-not-significant": {"alpha": 0.0001}}
    assert_turns(
        *(said(*models, sections=["comparison"], limits=limits) for limits in ({}, strict)),
        lost=[
            "A is ahead by more than chance on accuracy, balanced accuracy",
            "a p-value below 0.05",
            "The leader, A, is ahead of B in balanced accuracy",
        ],
        gained=[
            "Too close to call on balanced accuracy",
            "A is not shown to be better than B in balanced accuracy.",
            "No difference between the two is larger than chance could give.",
            "a p-value below 0.0001",
        ],
    )


@pytest.mark.parametrize(("order", "leader", "rival"), [(1, "A", "B"), (-1, "B", "A")])
def test_the_comparison_opens_with_what_page_one_says_of_the_lead(order, leader, rival):
    # Each is clearly ahead on one rate, and neither overall.
    models = [counts(900, 100, 290, 710), counts(700, 300, 100, 900)][::order]
    whole = page(*models, sections=["comparison"])
    sentence = f"{leader} is not shown to be better than {rival} in balanced accuracy."
    assert sentence in text_of(whole.split('<section class="comparison"')[0])
    assert section_of(whole, "comparison").splitlines()[1].startswith(sentence)
    assert "is ahead by more than chance on recall" in text_of(whole)


def test_the_stability_index():
    earlier = labelled(800, 200, 400, 3600).with_columns(age=ROW % 2)
    later = earlier.with_columns(age=(ROW % 5 > 0).cast(int))  # an index of 0.416
    entry, loose = (
        {"data": later, "reference_file": earlier},
        {"covariate-shift": {"stability_index": 0.9}},
    )
    assert_turns(
        *(
            said(entry, sections=["drift"], features=["age"], limits=limits)
            for limits in ({}, loose)
        ),
        lost=["“age” moved more than the class mix explains", "(the limit is 0.1)"],
        gained=["“age” moved a little", "(the limit is 0.9)"],
    )


def test_how_many_copies_are_beyond_chance():
    distinct = labelled(160, 40, 40, 160).with_columns(
        **dict(zip("abc", np.random.default_rng(0).random((3, 400)), strict=True))
    )
    frame, loose = (
        pl.concat([distinct, distinct.head(40)]),
        {"duplicate-rows": {"times_chance": 10**9}},
    )
    assert_turns(
        *(
            said(frame, sections=["leakage"], features=["a", "b", "c"], limits=limits)
            for limits in ({}, loose)
        ),
        lost=["40 rows repeat an earlier one"],
        gained=["| Repeated features | 40 (could be chance)", "No sign of a leak"],
    )


def test_the_gap_that_makes_a_reversal():
    def tested(easy, hard):
        return pl.concat([labelled(*easy, 0, 0, kind="easy"), labelled(*hard, 0, 0, kind="hard")])

    models = tested((720, 180), (30, 70)), tested((95, 5), (450, 450))  # 20.5 points apart
    loose = {"simpsons-paradox": {"gap": 0.3}}
    assert_turns(
        *(
            said(*models, sections=["simpson"], slices=["kind"], limits=limits)
            for limits in ({}, loose)
        ),
        lost=["Recall is higher for A overall, but for B at every value of kind", "| All together"],
    )


@pytest.mark.parametrize(
    ("cells", "limits", "lost", "gained"),
    [
        (
            (240, 760, 200, 1800),  # a skill of 0.14
            {"no-skill": {"useful_skill": 0.2}},
            ["Weak skill"],
            ["Slight skill"],
        ),
        (
            (500, 500, 500, 500),  # a skill of at most 0.05
            {"no-skill": {"useful_skill": 0.01}},
            ["No better than guessing."],
            ["Too little data to judge."],
        ),
        (
            (300, 700, 700, 300),  # a skill of -0.4
            {"no-skill": {"backwards": 0.5}},
            ["Predictions run backwards.", "Worse than chance"],
            ["No better than guessing."],
        ),
    ],
)
def test_the_verdict_follows_the_checks_limits(cells, limits, lost, gained):
    usual, changed = said(counts(*cells)), said(counts(*cells), limits=limits)
    assert_turns(usual, changed, lost=lost, gained=gained)
