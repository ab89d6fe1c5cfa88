"""What to say where nobody chose a threshold: what the assumed one is, and what another does."""

from reportgen.results import ModelResult
from reportgen.wording import exact, quoted, rough_percent

WORTH_TELLING = 0.03  # the gain in one of several classes' recall


def rule(model: ModelResult) -> str:
    """The opening of a sentence on what the model does, up to its "it"."""
    if not model.threshold_assumed:
        return "It"
    if model.threshold is None:
        return "Taking its highest score, it"
    return f"At the assumed threshold of {exact(model.threshold)} it"


def another(model: ModelResult, label: str) -> str:
    """What the alternative does for a class. Empty where there is none, or it changes nothing."""
    other = model.skill.alternative
    if other is None or other.recalls == tuple(m["recall"].value for m in model.per_class.values()):
        return ""
    recall = dict(zip(model.per_class, other.recalls, strict=True))[label]
    finds = f"it would find {rough_percent(recall)} of the {quoted(label)} cases"
    if other.threshold is None:
        if recall < model.per_class[label]["recall"].value + WORTH_TELLING:
            return ""
        accuracy = rough_percent(other.metrics["accuracy"].value)
        return f"Giving every class an equal chance, {finds}, with an accuracy of {accuracy}."
    at, precision = exact(other.threshold), other.metrics["precision"]
    if label != model.followed or not precision.defined:
        return f"At {at} {finds}."
    return f"At {at} {finds}, and {rough_percent(precision.value)} of its flags would be right."


def advice(model: ModelResult, label: str) -> str:
    if model.threshold is None:
        if other := another(model, label):
            return f"If {quoted(label)} matters, have it predicted more readily. {other}"
        return "Read the per-class table, not the average, if these classes matter."
    return f"Choose a threshold, and state it in the spec. {another(model, label)}".rstrip()
