"""The ways in which a group can be served worse, each judged on one group. For `weak-slice`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.checks.base import CheckInput
from reportgen.checks.by_column import cases_needed
from reportgen.checks.doubt import Z_TO_PASS
from reportgen.checks.look import INVESTIGATE, Figures, Look, result_of
from reportgen.checks.weak_labels import look_at_labels
from reportgen.results import Slice, Task
from reportgen.results.groups import GroupCalibration, GroupDifference, LikeScores
from reportgen.stats.significance import two_sided
from reportgen.wording import capitalised, decimal, number, plural, quoted, rough_percent, together
from reportgen.wording.groups import outside, where

BEARS_OUT = 0.05  # the p-value at like scores, for a gap in calibration that is clear already
STRONG_PREDICTOR = 4  # the factor between the lowest and the highest odds of a column's groups
RECALIBRATE = (
    "Do not read the scores there as you do elsewhere. Find what the model lacks for those cases."
)


def events(part: Slice) -> int:
    if part.counts:
        return part.counts.positives
    return round(part.metrics["accuracy"].value * part.rows)


def count_looks(parts: Sequence[Slice]) -> int:
    def of(part: Slice) -> int:
        by_scores = 1 + (part.like_scores.auc is not None) if part.like_scores else 0
        return by_scores + (0 if part.scores_decide else len(part.contrasts))

    return sum(map(of, parts))


def looks_at(given: CheckInput, parts: Sequence[Slice], *, looks: int) -> Iterator[Look]:
    """Every way of judging each group of one column."""
    are_grades = _are_grades(parts)
    for part in parts:
        if like := part.like_scores:
            if like.auc:
                ranking = _ranking(given, part, like, like.auc, looks=looks)
                yield _or_unkept_promise(given, ranking, parts, looks=looks)
            yield _level(given, part, like, looks)
        for contrast in () if part.scores_decide else part.contrasts:
            look = look_at_labels(given, part, contrast, looks)
            yield (
                replace(look, result="explained") if are_grades and look.result == "weak" else look
            )


def _are_grades(parts: Sequence[Slice]) -> bool:
    """Whether the groups sort cases by risk, so that even a sound model errs most in the middle."""
    sizeable = (c for part in parts if not part.small for c in part.contrasts[:1])
    rates = (c.base_rates[0] for c in sizeable if c.base_rates)
    odds = [rate / (1 - rate) for rate in rates if 0 < rate < 1]
    return len(odds) > 2 and max(odds) >= STRONG_PREDICTOR * min(odds)


def _best_known(*differences: GroupDifference | None) -> GroupDifference | None:
    known = [d for d in differences if d and math.isfinite(d.error)]
    return min(known, key=lambda d: d.error, default=None)


def _ranking(
    given: CheckInput, part: Slice, like: LikeScores, gap: GroupDifference, *, looks: int
) -> Look:
    """A narrow spread of scores lowers any model's ROC AUC, so the gap must outlast evening it."""
    limit, auc = given.limits["auc_gap"], part.metrics["roc_auc"].value
    shortfall = min(-gap.value, like.auc_elsewhere - auc)
    clear = shortfall > 0 and given.significant(gap.p_value, looks=looks)
    either = [d for d in (gap, like.auc_beyond_stated) if d]
    ruled_out = any(Z_TO_PASS * d.error - d.value < limit for d in either)
    needed = None
    if best := _best_known(*either):
        needed = cases_needed(given, seen=-best.value, error=best.error, size=limit, looks=looks)
    figures = Figures(
        metric="roc_auc",
        hits=events(part),
        cases=part.rows,
        inside=auc,
        elsewhere=like.auc_elsewhere,
        p_value=gap.p_value,
    )
    return Look(
        part=part,
        kind="roc_auc",
        result=result_of(weak=clear and shortfall >= limit, ruled_out=ruled_out, clear=clear),
        size=shortfall / limit if limit else shortfall,
        headline="Ranks cases worse",
        sentence=together(
            auc_sentence(part, figures),
            f"With the spread of the scores allowed for, the gap is {decimal(-gap.value)}.",
        ),
        figures=figures,
        needed=needed,
    )


def _beyond_stated(part: Slice) -> GroupDifference | None:
    return _best_known(part.like_scores.auc_beyond_stated) if part.like_scores else None


def _or_unkept_promise(
    given: CheckInput, ranking: Look, parts: Sequence[Slice], *, looks: int
) -> Look:
    """Where few other cases have like scores, a group's own probabilities are the yardstick.

    An error that all groups share costs each a somewhat different ROC AUC, so the gap must be
    twice the usual one.
    """
    part, figures, least = ranking.part, ranking.figures, 2 * given.limits["auc_gap"]
    own = _beyond_stated(part)
    if ranking.result == "weak" or not own or -own.value < least:
        return ranking
    others = [d for p in parts if p is not part and (d := _beyond_stated(p)) and d.error > 0]
    if not others:
        return ranking
    precision = sum(d.error**-2 for d in others)
    gap = sum(d.value / d.error**2 for d in others) / precision - own.value
    shortfall = min(gap, figures.elsewhere - figures.inside)
    p_value = max(own.p_value, two_sided(gap, own.error**2 + 1 / precision))
    if not (shortfall >= least and given.significant(p_value, looks=looks)):
        return ranking
    return replace(
        ranking,
        result="weak",
        size=shortfall / least if least else shortfall,
        sentence=together(
            auc_sentence(part, figures),
            f"Its probabilities there promise {decimal(min(figures.inside - own.value, 1))}.",
        ),
        figures=replace(figures, p_value=p_value),
    )


def auc_sentence(part: Slice, figures: Figures) -> str:
    return (
        f"{capitalised(where(part.by))}, its ROC AUC is {decimal(figures.inside)}, against "
        f"{decimal(figures.elsewhere)} elsewhere."
    )


def _level(given: CheckInput, part: Slice, like: LikeScores, looks: int) -> Look:
    """Whether the same score goes with other odds in the group than elsewhere.

    Noisy scores do that wherever base rates differ, while each group's probabilities stay right on
    average. So where there are probabilities, their error must differ between the groups too.
    """
    limit, odds = math.log(max(given.limits["odds_factor"], 1)), like.log_odds
    two_classes = given.analysis.task is Task.BINARY
    way = math.copysign(1, odds.value) if two_classes else -1

    def harm(difference: GroupDifference) -> float:
        """Of several classes, only being right less often is a weakness."""
        return abs(difference.value) if two_classes else -difference.value

    gap, clear = way * odds.value, given.significant(odds.p_value, looks=looks)
    if (own := like.shift) and (rest := like.shift_elsewhere):
        gap = min(gap, way * (own.value - rest.value))
        if not two_classes:
            gap = min(gap, -own.value)
        # Scores that are far off leave few like ones elsewhere, so either test may take the lead.
        p_value = two_sided(own.value - rest.value, own.error**2 + rest.error**2)
        clear = clear or (odds.p_value < BEARS_OUT and given.significant(p_value, looks=looks))
    clear = clear and gap > 0
    either = [d for d in (odds, like.shift) if d]
    ruled_out = any(harm(d) + Z_TO_PASS * d.error < limit for d in either)
    needed = None
    if best := _best_known(*either):
        needed = cases_needed(given, seen=harm(best), error=best.error, size=limit, looks=looks)
    of_the_rest = two_classes and _sets_the_standard(given, part, like)
    headline, sentence = (_of_the_rest if of_the_rest else _of_level)(given, part, odds.value)
    result = result_of(weak=clear and gap >= limit, ruled_out=ruled_out, clear=clear)
    if result == "small" and abs(odds.value) >= limit and part.calibration:
        # It is the group's own probabilities that show the gap to be small.
        sentence = f"{capitalised(where(part.by))}, it {_expected(given, part, part.calibration)}"
    return Look(
        part=part,
        of_the_rest=of_the_rest,
        kind="higher odds" if (way > 0) != of_the_rest else "lower odds",
        result=result,
        size=gap / limit if limit else gap,
        headline=headline,
        sentence=sentence,
        figures=Figures(
            metric="odds_ratio",
            hits=events(part),
            cases=part.rows,
            inside=math.exp(odds.value),
            elsewhere=1.0,
            p_value=odds.p_value,
        ),
        advice=RECALIBRATE if two_classes else INVESTIGATE,
        needed=needed,
    )


def _sets_the_standard(given: CheckInput, part: Slice, like: LikeScores) -> bool:
    """Whether it holds most of the cases, and its probabilities are nearer right than theirs."""
    own, rest = like.shift, like.shift_elsewhere
    return bool(
        own and rest and abs(own.value) < abs(rest.value) and 2 * part.rows > given.model.rows
    )


def _of_the_rest(given: CheckInput, part: Slice, log_odds: float) -> tuple[str, str]:
    event, way = quoted(given.positive), "lower" if log_odds > 0 else "higher"
    return f"The same score means a {way} chance of {event}", (
        f"{capitalised(outside(part.by))}, the odds of being {event} are "
        f"{number(math.exp(-log_odds), 2)} times those at the same score {where(part.by)}."
    )


def _expected(given: CheckInput, part: Slice, found: GroupCalibration) -> str:
    event = quoted(given.positive) if given.analysis.positive else "right"
    weighted = "a weighted " if given.model.weighted_confusion else ""
    return (
        f"expected {rough_percent(found.expected)} of those {plural(part.rows, 'case')} to be "
        f"{event}, and {weighted}{rough_percent(found.observed)} were."
    )


def _of_level(given: CheckInput, part: Slice, log_odds: float) -> tuple[str, str]:
    factor, group = number(math.exp(log_odds), 2), capitalised(where(part.by))
    if positive := given.analysis.positive:
        event, score = quoted(positive), "score"
        headline = (
            f"The same score means a {'higher' if log_odds > 0 else 'lower'} chance of {event}"
        )
    else:
        event, score, headline = "right", "confidence", "Right less often than it claims"
    stated = f"It {_expected(given, part, part.calibration)}" if part.calibration else ""
    return headline, together(
        f"{group}, the odds of being {event} are {factor} times those at the same {score} "
        "elsewhere.",
        stated,
    )
