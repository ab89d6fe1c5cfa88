"""Differences in the results as sentences: gates and verdicts first, and the rest in groups."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.errors import shown
from reportgen.metrics import METRICS, in_prose, printed
from reportgen.render.gates import condition, whose
from reportgen.results import Results
from reportgen.verify.account import first_few
from reportgen.verify.differences import ABSENT, Discrepancy, is_number
from reportgen.wording import group_name, joined, plural, shortened

PATH_LENGTH = 100
LEAD_IN = 12  # letters
COUNTS = ("rows", "excluded_rows", "confusion", "class_counts", "counts")
INTERVALS = ("low", "high", "method")
TOPICS = (
    "gates",
    "verdicts",
    "conclusions",
    "findings",
    "counts",
    "metrics",
    "intervals",
    "comparisons",
    "checks",
    "other results",
)


def by_topic(found: Sequence[Discrepancy]) -> dict[str, list[Discrepancy]]:
    groups: dict[str, list[Discrepancy]] = {topic: [] for topic in TOPICS}
    for discrepancy in found:
        groups[_topic(discrepancy)].append(discrepancy)
    return {topic: group for topic, group in groups.items() if group}


def _topic(found: Discrepancy) -> str:
    first, last = found.route[0], found.route[-1]
    if first == "conclusion":
        return "conclusions"
    if first in ("gates", "verdicts", "findings", "comparisons", "checks"):
        return str(first)
    if first == "models" and any(step in COUNTS for step in found.route):
        return "counts"
    if first == "models" and last == "value":
        return "metrics"
    return "intervals" if last in INTERVALS else "other results"


def sentences(found: Sequence[Discrepancy], fresh: Results) -> Iterator[str]:
    """A line for each gate's outcome and each verdict, and one for each other topic."""
    for topic, group in by_topic(found).items():
        decisions = [told for d in group if (told := _decision(d, fresh))]
        if decisions:
            yield from first_few(decisions, topic.removesuffix("s"))
        elif topic == "findings":
            yield _of_findings(group, fresh)
        elif len(group) == 1:
            yield f"Among the {topic}, {_one(group[0], fresh)}."
        else:
            example = next((d for d in group if d.on_both_sides), group[0])
            yield f"{len(group):,} values among the {topic}. For one, {_one(example, fresh)}."


def consequences(found: Sequence[Discrepancy], fresh: Results) -> Iterator[str]:
    """What follows from a changed input, in short."""
    groups = by_topic(found)
    decisions = [told for own in groups.values() for d in own if (told := _decision(d, fresh))]
    topics = joined(groups, len(TOPICS))
    yield from decisions[:1]
    if len(found) > 1 or not decisions:
        yield f"With the inputs as they are now, {plural(len(found), 'value')} among the {topics}."


def _decision(found: Discrepancy, fresh: Results) -> str:
    """The sentence on a gate's outcome or a verdict, if this is one."""
    match found.route:
        case ("gates", int(position), "passed") if found.fresh is not ABSENT:
            gate = fresh.gates[position]
            now = "passes" if gate.passed else "fails"
            opening = f"The gate “{condition(gate)}” {now} for {whose(gate)}"
            if not isinstance(found.stored, bool):
                return f"{opening}, but the report gives no outcome for it."
            return (
                f"{opening}, but the report says that it {'passed' if found.stored else 'failed'}."
            )
        case ("conclusion", "headline") if found.on_both_sides:
            return (
                f"The conclusion is {_value(found.stored)} in the report, and "
                f"{_value(found.fresh)} recomputed."
            )
        case ("verdicts", int(position), "summary") if found.on_both_sides:
            verdict = fresh.verdicts[position]
            return (
                f"The verdict on {verdict.model} is {_value(found.stored)} in the report, and "
                f"{shown(verdict.summary)} recomputed."
            )
    return ""


def _of_findings(group: Sequence[Discrepancy], fresh: Results) -> str:
    headlines = [d for d in group if d.route[-1] == "headline" and not d.on_both_sides]
    sides = Counter(d.stored is ABSENT for d in headlines)
    if lacking := [shown(d.fresh) for d in headlines if d.stored is ABSENT]:
        return (
            f"The report lacks {plural(sides[True], 'recomputed finding')}: {joined(lacking, 2)}."
        )
    if surplus := [_value(d.stored) for d in headlines]:
        findings = plural(sides[False], "finding")
        return f"The report has {findings} that recomputing does not give: {joined(surplus, 2)}."
    example = next((d for d in group if d.route[-1] == "severity"), group[0])
    return f"{plural(len(group), 'value')} among the findings. For one, {_one(example, fresh)}."


def _one(found: Discrepancy, fresh: Results) -> str:
    then, now = _value(found.stored), _value(found.fresh)
    if isinstance(found.stored, str) and isinstance(found.fresh, str):
        then, now = _from_where_they_part(found.stored, found.fresh)
    metric = found.route[-2] if len(found.route) > 1 else None
    if metric in METRICS and is_number(found.stored) and is_number(found.fresh):
        as_printed = [printed(str(metric), side) for side in (found.stored, found.fresh)]
        then, now = as_printed if len(set(as_printed)) > 1 else (then, now)
    path = shortened(found.path, PATH_LENGTH)
    if found.fresh is ABSENT:
        return f"{path} is {then} in the report, and is not a recomputed result"
    if subject := _subject(found, fresh):
        return f"{subject} is {then} in the report, and {now} recomputed ({path})"
    return f"{path} is {then} in the report, and {now} recomputed"


def _from_where_they_part(a: str, b: str) -> tuple[str, str]:
    """Two texts in quotes, less a long opening that they share."""
    unlike = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    shared = next(unlike, min(len(a), len(b)))
    if shared <= LEAD_IN:
        return shown(a), shown(b)
    start = a.rfind(" ", 0, shared - LEAD_IN) + 1 or shared - LEAD_IN
    return shown(f"…{a[start:]}"), shown(f"…{b[start:]}")


def _subject(found: Discrepancy, fresh: Results) -> str:
    """A reader's name for the value, if it is one that the tables show."""
    if found.route[0] != "models" or len(found.route) < 3:
        return ""
    model = fresh.models[int(found.route[1])]
    match found.route[2:]:
        case ("rows",):
            return f"the number of cases for {model.name}"
        case ("confusion", int(actual), int(predicted)):
            truth, answer = fresh.classes[actual], fresh.classes[predicted]
            return f"the number of “{truth}” cases that {model.name} calls “{answer}”"
        case ("metrics", str(metric), "value"):
            return f"the {in_prose(metric)} of {model.name}"
        case ("metrics", str(metric), "low" | "high"):
            return f"an end of the interval for the {in_prose(metric)} of {model.name}"
        case ("per_class", str(name), str(metric), "value"):
            return f"the {in_prose(metric)} of {model.name} for “{name}”"
        case ("slices", int(position), "metrics", str(metric), "value"):
            group = group_name(model.slices[position].by)
            return f"the {in_prose(metric)} of {model.name} in {group}"
    return ""


def _value(value: Any) -> str:
    if value is ABSENT:
        return "missing"
    if value is None or value in ([], {}):
        return "empty"
    if is_number(value):
        return f"{value:,.10g}"
    return "of another kind" if isinstance(value, dict | list) else shown(value)
