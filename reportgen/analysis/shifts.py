"""Measure what changed between an earlier and a later stretch.

Two things can hold still. If the scores within each true class hold, only the class mix moved.
If the outcomes at each score hold, only the inputs moved. If neither holds, the meaning of the
scores has changed. Tables here run over (true class, bin) and hold effective counts.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from reportgen.results import EVERY_CLASS, Outcomes, Shift
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import Array, dot, ratio
from reportgen.stats.intervals import Level
from reportgen.stats.stability import stability_index
from reportgen.stats.strata import Strata, mean_moves, steady_rates

FEWEST_CASES = 10
JUDGED_AT = Level(confidence=0.95)  # what is ruled out does not turn on the report's level
# With several classes, a smaller change in recall is none, however few the errors were.
FLOOR_OF_ALL, FLOOR_OF_ONE = 0.03, 0.1


def prevalence(before: Array, after: Array, names: tuple[str, ...]) -> Shift:
    """The clearest change in a class's share; for two classes, in the rarer one's."""
    then, now = before.sum(axis=1), after.sum(axis=1)
    if len(names) == 2:
        return share(before, after, int((then + now).argmin()), names)
    excess, variance = significance.stratified(
        now, np.full(len(names), now.sum()), then, np.full(len(names), then.sum())
    )
    return share(before, after, int(np.nan_to_num(ratio(excess**2, variance)).argmax()), names)


def share(before: Array, after: Array, target: int, names: tuple[str, ...]) -> Shift:
    """The change in one class's share. Its p-value allows for a look at every class."""
    then, earlier, now, later = before[target].sum(), before.sum(), after[target].sum(), after.sum()
    p_value = significance.fisher(then, earlier, now, later)
    variance = 1 / (then + 0.5) - 1 / (earlier + 0.5) + 1 / (now + 0.5) - 1 / (later + 0.5)
    return Shift(
        subject=names[target],
        size=float(ratio(ratio(now, later), ratio(then, earlier))),
        p_value=significance.bonferroni(p_value, len(names) if len(names) > 2 else 1),
        before=float(then / earlier) if earlier else None,
        after=float(now / later) if later else None,
        error=math.sqrt(max(variance, 0)),
    )


def rates(before: Array, after: Array, names: Sequence[str]) -> Shift:
    """The clearest change in how often a class is recognised. Bins are (wrong, right).

    With several classes, a small change in all of them together counts too.
    """
    hits, cases, later_hits, later_cases = (
        before[:, 1],
        before.sum(axis=1),
        after[:, 1],
        after.sum(axis=1),
    )
    then, now = ratio(hits, cases), ratio(later_hits, later_cases)
    known = ~np.isnan(now - then)
    if not known.any():
        return Shift(subject=EVERY_CLASS, size=0.0, p_value=1.0)
    terms = significance.stratified(later_hits, later_cases, hits, cases)
    c = int(np.where(known, np.nan_to_num(ratio(terms[0] ** 2, terms[1])), -1).argmax())
    p_value = significance.fisher(hits[c], cases[c], later_hits[c], later_cases[c])
    found = [(significance.bonferroni(p_value, len(names)), names[c], then[c], now[c])]
    if len(names) > 2:
        found.append(
            (
                significance.mantel_haenszel(*terms),
                EVERY_CLASS,
                then[known].mean(),
                now[known].mean(),
            )
        )
    p_value, subject, first, second = min(found)
    return Shift(
        subject=subject,
        size=float(second - first),
        p_value=significance.bonferroni(p_value, len(found)),
        before=float(first),
        after=float(second),
        reach=max(map(_reach, before, after)),
    )


def _reach(before: Array, after: Array) -> float:
    """The further end of Newcombe's interval for the change in one class's rate."""
    if not (before.sum() and after.sum()):
        return 1.0
    then, now = (intervals.wilson(t[1], t.sum(), JUDGED_AT) for t in (before, after))
    ends = intervals.difference(after[1] / after.sum(), now, before[1] / before.sum(), then)
    return float(max(map(abs, ends)))


def mean_recall(before: Array, after: Array) -> Shift | None:
    """Over the classes with enough cases in both stretches. Bins are (wrong, right)."""
    kept = np.minimum(before.sum(axis=1), after.sum(axis=1)) >= FEWEST_CASES
    if kept.sum() < 2:
        return None
    then, now, pooled = (t[kept, 1] / t[kept].sum(axis=1) for t in (before, after, before + after))
    scarcity = 1 / before[kept].sum(axis=1) + 1 / after[kept].sum(axis=1)
    return Shift(
        subject=EVERY_CLASS,
        size=float((now - then).mean()),
        p_value=significance.two_sided((now - then).sum(), dot(pooled * (1 - pooled), scarcity)),
        before=float(then.mean()),
        after=float(now.mean()),
    )


def inputs(subject: str, before: Array, after: Array) -> Shift:
    """The stability index beyond chance, as seen or at the earlier class mix, whichever is smaller.

    A new class mix moves only the first, and new outcomes for the same inputs only the second.
    """
    if not (before.sum() and after.sum()):
        return Shift(subject=subject, size=0.0, p_value=1.0)
    expected, seen = before.sum(axis=0), after.sum(axis=0)
    freedom, unit = np.count_nonzero(expected + seen) - 1, 1 / before.sum() + 1 / after.sum()
    psi = stability_index(expected, seen)
    index = min(psi, stability_index(expected, _at_mix_of(before, after).sum(axis=0)))
    size = max(index - freedom * unit, 0)
    # Counted in units the index is a chi-square, whose variance is 2 × freedom + 4 × its true size.
    z, excess = JUDGED_AT.z, size / unit
    highest = unit * (excess + 2 * z * z + z * math.sqrt(2 * freedom + 4 * excess + 4 * z * z))
    return Shift(
        subject=subject,
        size=float(size),
        p_value=max(
            significance.homogeneity(before, after), significance.homogeneity(expected, seen)
        ),
        error=(math.sqrt(highest) - math.sqrt(size)) / z,
        psi=psi,
    )


def _at_mix_of(before: Array, after: Array) -> Array:
    """`after` at the class mix of `before`. An absent class keeps its old bins."""
    sizes = after.sum(axis=1, keepdims=True)
    shapes = np.where(
        sizes > 0,
        ratio(after, sizes),
        np.nan_to_num(ratio(before, before.sum(axis=1, keepdims=True))),
    )
    return np.asarray(shapes * before.sum(axis=1, keepdims=True) / before.sum() * after.sum())


def _by_output(before: Array, after: Array, target: int) -> Strata:
    then, now = (np.delete(table, target, axis=0).sum(axis=0) for table in (before, after))
    return Strata(hits=after[target], misses=now, earlier_hits=before[target], earlier_misses=then)


def outcomes(before: Array, after: Array, target: int, subject: str) -> Outcomes:
    """One class, with bins of its own score.

    A new class mix and new odds at unchanged scores both multiply the odds at every score. They
    differ only in where the scores go, and the mean that shows this best is of each bin's rate.
    """
    strata, earlier, later = _by_output(before, after, target), before.sum(), after.sum()
    log_odds, error = strata.log_odds
    rate = steady_rates((before + after)[target], (before + after).sum(axis=0))
    earlier_rate = np.where(before.any(axis=0), ratio(before[target], before.sum(axis=0)), rate)
    moves, variances = mean_moves(before, after, rate)
    move, _ = mean_moves(before.sum(axis=0)[None], after.sum(axis=0)[None], rate)
    to_mean = 1 / earlier + 1 / later if earlier and later else 0.0
    own_and_others = [
        (moves[target], variances[target]),
        (np.delete(moves, target).sum(), np.delete(variances, target).sum()),
    ]
    chi_square = sum(move**2 / variance for move, variance in own_and_others if variance > 1e-12)
    at_same_mix = _at_mix_of(before, after) if earlier else after
    return Outcomes(
        subject=subject,
        before=float(ratio(before[target].sum(), earlier)),
        after=float(ratio(after[target].sum(), later)),
        expected=float(ratio(dot(earlier_rate, after.sum(axis=0)), later)),
        odds=math.exp(log_odds),
        error=error if math.isfinite(error) else None,
        p_value=strata.p_value(),
        odds_at_same_mix=math.exp(_by_output(before, at_same_mix, target).log_odds[0]),
        mix_move=float((move[0] - moves.sum()) * to_mean),
        further_move=float(moves.sum() * to_mean),
        move_error=float(math.sqrt(variances.sum()) * to_mean),
        within_p_value=float(chdtrc(2, chi_square)),
    )


def separation(before: Array, after: Array, target: int, found: Outcomes) -> Shift:
    """Whether one class's odds went one way at its high scores and the other way at its low ones.

    A new mix of the other classes can do that too, but leaves the scores within each class alone.
    """
    tilt, error, p_value = _by_output(before, after, target).tilt()
    return Shift(
        subject=found.subject,
        size=1 - math.exp(-abs(tilt)),
        p_value=max(p_value, found.within_p_value),
        error=error if math.isfinite(error) else None,
    )


def concept_several(recall: Shift, precision: Shift) -> Shift:
    """Several classes: recall moved within the true classes, and precision within the predicted."""
    floor = FLOOR_OF_ALL if recall.subject == EVERY_CLASS else FLOOR_OF_ONE
    errors = 1 - min(recall.before or 0, recall.after or 0)
    size = abs(recall.size) / errors if abs(recall.size) >= floor else 0.0
    return Shift(subject="outcomes", size=size, p_value=max(recall.p_value, precision.p_value))
