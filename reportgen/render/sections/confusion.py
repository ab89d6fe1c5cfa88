"""Class balance, confusion matrices and results by class."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.charts import confusion
from reportgen.charts.svg import draw
from reportgen.render.blocks import Block, Chart, Panel, Paragraph
from reportgen.render.classes import class_table, mistaken_for, most_featured, steps_off
from reportgen.render.view import View
from reportgen.results import ModelResult, Task
from reportgen.wording import (
    capitalised,
    cases_found,
    cases_of,
    joined,
    model_name,
    number,
    plural,
    quoted,
    rough_percent,
    say,
    together,
)

WHOLE_MATRIX = 15  # classes
PART_OF_A_MATRIX = 12
SHADING = "Shading goes by the share of each actual class (each row)."
WEIGHTED_SHADING = "Shading goes by the weighted share of each actual class; the counts are rows."


def blocks(view: View) -> Iterator[Block]:
    if view.results.is_multilabel:
        yield from view.each(view.models, _labels_given)
    else:
        yield Paragraph(_balance(view))
        yield _matrices(view)
    if view.task is Task.ORDINAL:
        yield from view.each(
            view.models, lambda m: together(_high_and_low(m), view.statement("direction", m))
        )
    if not view.results.positive:
        for model in view.models:
            yield class_table(view, model, most=most_featured(view))


def _labels_given(model: ModelResult) -> str:
    assert model.tagging
    given, true = number(model.tagging.given_labels, 2), number(model.tagging.true_labels, 2)
    missed = max(model.class_counts, key=lambda label: model.class_counts[label].fn)
    wrong = max(model.class_counts, key=lambda label: model.class_counts[label].fp)
    fn, fp = model.class_counts[missed].fn, model.class_counts[wrong].fp
    return together(
        f"On average it gives a case {given} labels, where {true} are true.",
        f"It most often misses {quoted(missed)} ({plural(fn, 'case')})." if fn else "",
        f"It most often gives {quoted(wrong)} wrongly ({plural(fp, 'case')})." if fp else "",
    )


def _high_and_low(model: ModelResult) -> str:
    shares = list(steps_off(model).values())
    high, low = rough_percent(sum(shares[:2])), rough_percent(sum(shares[3:]))
    return f"It rates {high} of the cases too high, right of the diagonal, and {low} too low."


def _matrices(view: View) -> Chart:
    classes = view.results.classes
    tell = _misses_and_alarms if view.results.positive else _commonest_confusion
    shading = WEIGHTED_SHADING if any(m.weighted_confusion for m in view.models) else SHADING
    part = ""
    if len(classes) > WHOLE_MATRIX:
        part = (
            f"Of the {len(classes):,} classes, the weakest are shown, each with the class that "
            "it is most often taken for."
        )
    return Chart(
        caption=together(*(tell(view, m) for m in view.models), part, shading),
        alt="Confusion matrix",
        panels=[
            Panel(
                title=m.name,
                picture=draw(
                    confusion.matrix,
                    confusion.grid(m, classes, _shown(m, classes, task=view.task)),
                    pen=view.pen(m.name),
                ),
            )
            for m in view.models
        ],
    )


def _shown(model: ModelResult, classes: Sequence[str], *, task: Task) -> list[int]:
    if len(classes) <= WHOLE_MATRIX:
        return list(range(len(classes)))
    weakest = [classes.index(label) for label in model.weakest_first[:PART_OF_A_MATRIX]]
    paired = (c for own in weakest for c in (own, mistaken_for(model, own)) if c is not None)
    shown = list(dict.fromkeys(paired))[:PART_OF_A_MATRIX]
    return sorted(shown) if task is Task.ORDINAL else shown


def _balance(view: View) -> str:
    first = view.models[0]
    sizes = {quoted(name): counts.positives for name, counts in first.class_counts.items()}
    common, rare = max(sizes, key=sizes.__getitem__), min(reversed(sizes), key=sizes.__getitem__)
    others = [quoted(label) for label in first.class_counts if label not in first.judged_classes]
    if view.results.rulings.even_classes and others:
        fact = f"apart from {joined(others, 3)}, the classes are about equally common"
    elif view.results.rulings.even_classes:
        fact = "the classes are about equally common"
    elif not sizes[rare]:
        fact = f"there is no {rare} case"
    elif view.task is Task.BINARY:
        fact = (
            f"there are {number(sizes[common] / sizes[rare], 2)} {common} cases for each "
            f"{rare} case"
        )
    else:
        times = number(sizes[common] / sizes[rare], 2)
        fact = (
            f"the largest class, {common}, has {times} times as many cases as the smallest, {rare}"
        )
    if first.rows < first.tested:
        answers = (
            say(" that {model} answers", model=model_name(first.name))
            if view.several_models
            else " that get an answer"
        )
        return say("Among the cases{answers}, {fact}.", answers=answers, fact=fact)
    if first.weighted_confusion:
        fact = f"before weighting, {fact}"
    if len(view.test_sets()) > 1:
        return say("In the test set of {model}, {fact}.", model=model_name(first.name), fact=fact)
    return f"{capitalised(fact)}."


def _misses_and_alarms(view: View, model: ModelResult) -> str:
    name, positive = model_name(model.name), view.results.classes[1]
    counts = model.class_counts[positive]
    if model.weighted_confusion:
        alarms = plural(counts.fp, "row is a false alarm", "rows are false alarms")
        return say(
            "{model} finds {found}, and {alarms}.",
            model=name,
            found=cases_found(model, positive),
            alarms=alarms,
        )
    return say(
        "{model} misses {missed:,} of {cases} and raises {alarms}.",
        model=name,
        missed=counts.fn,
        cases=cases_of(positive, counts.positives),
        alarms=plural(counts.fp, "false alarm"),
    )


def _commonest_confusion(view: View, model: ModelResult) -> str:
    name, classes = model_name(model.name), view.results.classes
    if not model.mistakes:
        return say("{model} makes no mistake.", model=name)
    counts = np.array(model.confusion)
    np.fill_diagonal(counts, 0)
    actual, predicted = divmod(int(counts.argmax()), len(classes))
    return say(
        "{model} most often mistakes {actual} for {predicted} ({cases}).",
        model=name,
        actual=quoted(classes[actual]),
        predicted=quoted(classes[predicted]),
        cases=plural(model.confusion[actual][predicted], "case"),
    )
