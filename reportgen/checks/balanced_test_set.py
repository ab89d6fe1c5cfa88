from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, Passed
from reportgen.wording import quoted


def run(given: CheckInput) -> Answer:
    model, positive = given.model, given.analysis.positive
    if given.analysis.deployment.class_shares or model.weighted_confusion:
        return Passed("the real class mix is stated, or given by weights")
    sizes = [model.class_counts[label].positives for label in model.judged_classes]
    even = model.judged_rows / len(sizes)
    if (
        len(sizes) < 2
        or model.rows < given.limits["min_rows"]
        or max(abs(n / even - 1) for n in sizes) > given.limits["tolerance"]
    ):
        return Passed("the classes do not look evened out")
    equal = len(set(sizes)) == 1
    size = f"exactly {even:,.0f}" if equal else f"about {even:,.0f}"
    classes = "main classes" if model.stray_classes else "classes"
    detail = f"Its {len(sizes)} {classes} have {size} cases each, which real data seldom does."
    if positive:
        detail += (
            f" If {quoted(positive)} is rarer in real use, precision will be lower than shown."
        )
    return Fired(
        severity="warning" if len(sizes) == 2 and equal else "note",
        headline="The test set looks rebalanced",
        detail=detail,
        advice="State the real share in the spec, as the deployment prevalence.",
        evidence={"cases_per_class": even},
    )


CHECK = Check(
    id="balanced-test-set",
    question="Does the test set look rebalanced, with no real prevalence given?",
    explanation=(
        "Precision, F1 and accuracy from an evened-out test set do not carry over to real use. A "
        "warning when two classes are exactly equal, which chance seldom does; otherwise a note."
    ),
    limits={
        "tolerance": Limit(
            default=0.04, meaning="how far each class may be from an even share, relatively"
        ),
        "min_rows": Limit(default=40, meaning="the rows needed to tell"),
    },
    scope="data",
    section="imbalance",
    step="State the real share of each class in the spec, and build the report again.",
    run=run,
)
