from reportgen.checks import doubt
from reportgen.checks.base import ANY_TASK, Answer, Check, CheckInput, Fired, Limit, Passed
from reportgen.results import ModelResult, Task
from reportgen.wording import joined, kind_of_class, number, plural, points, quoted

TAIL = 0.1  # of several labels a case, rare ones that make up less than this share are a note
ENOUGH = 100  # independent cases, at which Wilson's 95% interval is within 10 points of any recall


def _how_many_more(model: ModelResult, label: str, count: int, *, unit: str) -> str:
    """Unequal weights make cases worth less, so more are needed."""
    effective = min(model.effective_cases[label], count)
    wanted = doubt.rounded_up(round(ENOUGH * count / effective)) if effective else ENOUGH
    some = plural(wanted, f"{quoted(label)} {unit}")
    if count:
        some += f" (about {doubt.rounded_up(model.rows * wanted / count):,} rows like these)"
    return f"{some} would give its recall to within 10 points."


def _how_few(model: ModelResult, label: str, count: int) -> str:
    cases = f"{model.class_counts[label].positives:,} among {plural(model.rows, 'row')}"
    if not count:
        return f"The test set has {cases}. Nothing can be said of how well it is recognised."
    if model.subjects:
        return f"The test set has {cases}, from only {plural(count, 'independent subject')}."
    if model.weighted_confusion:
        return f"The test set has {cases}."
    return (
        f"The test set has {cases}. One more or less found moves its recall by {points(1 / count)}."
    )


def run(given: CheckInput) -> Answer:
    model, needed = given.model, given.limits["min_cases"]
    # Of several classes, one without cases is left out. Of two, it leaves nothing to judge.
    left_out = () if given.analysis.task is Task.BINARY else model.classes_left_out
    rows = {label: counts.positives for label, counts in model.class_counts.items()}
    # Further rows of one subject are not further evidence to speak of.
    sizes = {label: n for label, n in (model.subjects or rows).items() if label not in left_out}
    kind, kinds = kind_of_class(model)
    unit = "subject" if model.subjects else "case"
    few = {
        label: sizes[label]
        for label in sorted(sizes, key=sizes.__getitem__)
        if sizes[label] < needed
    }
    if not few:
        return Passed(f"every {kind} has at least {plural(min(sizes.values()), unit)}")
    label, count = next(iter(few.items()))
    detail = _how_few(model, label, count)
    if len(few) > 1:
        others = plural(len(few) - 1, f"other {kind} has", f"other {kinds} have")
        detail += f" {others} fewer than {number(needed)} too."
    more = _how_many_more(model, label, count, unit=unit)
    advice = f"Go by the intervals, or collect more: {more}"
    if model.stray_classes:
        strays = joined(map(quoted, model.stray_classes), 3)
        detail += (
            " Balanced accuracy and the macro averages give every class an equal say, so the "
            f"checks and the comparison of models take them without {strays}. The tables and any "
            "gates keep every class."
        )
        advice = f"Correct the label if it is a mistake. Otherwise, {more}"
    if count:
        headline = f"Only {plural(count, f'{quoted(label)} {unit}')} to judge by"
    else:
        headline = f"No {quoted(label)} cases to judge by"
    is_a_tail = model.tagging and sum(few.values()) < TAIL * sum(sizes.values())
    return Fired(
        severity="note" if is_a_tail else "warning",
        headline=headline,
        detail=detail,
        advice=advice,
        step=f"Test on more {unit}s of {joined(map(quoted, few), 3)}.",
        evidence={"cases": few},
    )


CHECK = Check(
    id="few-positives",
    question="Are there enough cases of each class to judge by?",
    explanation="Recall rests on the cases of one class alone, however large the test set is.",
    limits={"min_cases": Limit(default=30, meaning="the cases each class should have")},
    scope="data",
    section="confusion",
    step="Test on more cases of the rare classes.",
    tasks=ANY_TASK,
    run=run,
)
