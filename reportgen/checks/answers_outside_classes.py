from reportgen.checks.base import ANY_TASK, Answer, Check, CheckInput, Fired, Limit, Passed
from reportgen.results import Outside
from reportgen.spec.yaml_text import as_yaml
from reportgen.wording import joined, plural, quoted, rough_percent, together


def _counted(given: CheckInput, found: Outside) -> str:
    named = [f"{quoted(own.text)} ({own.cases:,})" for own in found.common]
    cases = f"In {found.cases:,} of {plural(given.model.tested, 'case')}"
    if len(named) == found.distinct:
        return f"{cases} it predicts what is never a true label: {joined(named)}."
    once = f", {found.one_offs:,} of them once only" if found.one_offs else ""
    return together(
        f"{cases} it gives one of {plural(found.distinct, 'answer')} that are never a true "
        f"label{once}.",
        f"Those that recur include {joined(named, 5)}." if named else "",
        f"Others include {joined(map(quoted, found.examples))}." if found.examples else "",
    )


def _lines(given: CheckInput, found: Outside) -> str:
    """What to write in the spec."""
    spelt = {own.text: own.spells for own in found.common if own.spells}
    others = [own.text for own in found.common if not own.spells]
    lines = [f"answers: {as_yaml(spelt)}"] if spelt else []
    if given.analysis.is_multilabel:
        more = (
            f"Write {lines[0]} in the spec." if lines else "Map any other spellings under answers."
        )
        return f"{more} List the real labels under classes."
    if len(found.common) < found.distinct:
        lines.append("no_answer: other")
    elif others:
        lines.append(f"no_answer: {as_yaml(others)}")
    real = "List any that is a real class under classes." if found.are_classes and others else ""
    has_unseen = len(found.common) < found.distinct and not found.are_classes
    look = "Look through them for ways of naming a class." if has_unseen else ""
    return together(look, f"Write in the spec: {', and on its own line '.join(lines)}.", real)


def run(given: CheckInput) -> Answer:
    if (found := given.model.outside) is None:
        return Passed("every prediction is a class, or declared to be no answer")
    share = found.cases / given.model.tested
    if given.analysis.is_multilabel:
        read = (
            "Each counts as a label wrongly given."
            if found.are_classes
            else "They count as one label, wrongly given."
        )
    elif found.are_classes:
        read = "Each counts as a class of its own, and as a mistake."
    else:
        read = "They are read as no answer, which counts as a miss in the figures on all cases."
    is_slight = share < given.limits["share"] or found.may_be_rare_classes
    return Fired(
        severity="note" if is_slight else "warning",
        headline=f"{rough_percent(share)} of its answers are outside the classes",
        detail=together(_counted(given, found), read),
        advice=_lines(given, found),
        evidence={"cases": found.cases, "distinct": found.distinct, "one_offs": found.one_offs},
    )


CHECK = Check(
    id="answers-outside-classes",
    question="Does the model predict things that are never a true label?",
    explanation=(
        "A few such predictions may be classes that the test lacks, and are kept as classes. Free "
        "text is read as no answer, and at most three rare answers are quoted. The finding gives "
        "the lines for `answers` and `no_answer`. It is a note where they are few, or where the "
        "truth has classes so rare that it may well lack others."
    ),
    limits={"share": Limit(default=0.01, meaning="the share of cases from which it is a warning")},
    section="answers",
    step="Say in the spec which answers mean a class, and which are no answer.",
    tasks=ANY_TASK,
    run=run,
)
