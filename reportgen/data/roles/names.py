"""What a column's name says of its role.

A name is *usual* if it is listed here; *plain* if it is made only of one role's words, as "Scored
Labels" and "prediction_score" are; and *hinting* if it has such a word among others, as "xgb_prob".
"""

import re
from collections.abc import Collection

from reportgen.read.header import folded
from reportgen.spec.model import NOT_USED, Columns

USUAL_NAMES = {
    "id": "id",
    "truth": "y_true label truth target actual true_label ground_truth labels obs y",
    "prediction": (
        "y_pred prediction predicted pred predicted_label pred_label pred_class predictions"
    ),
    "score": (
        "score y_score probability prob proba y_prob y_proba scores probabilities probs "
        "probability.values"
    ),
    "count": "count n freq",
}
# The first role with a word in a name has it: "prediction_score" is a score.
WORDS = {
    "score": (
        "score scores prob probs proba probas probability probabilities p phat logit logits "
        "posterior distribution conf confidence certainty"
    ),
    "prediction": (
        "pred preds predict predicted prediction predictions hat yhat scored into assigned "
        "classification"
    ),
    "truth": "true truth actual target targets gold golden observed ground gt outcome reference",
}
FILLER = "y class classes label labels value values model em test val"
HINTS = {
    "id": r"(^|[\W_])(id|key|uid|uuid|txn)$|^id[\W_]",
    "truth": r"true|truth|label|actual|target|gold|outcome|observed|^class$|^(is|has)[\W_]|_from_",
    "prediction": r"pred|guess|output|decision|hat$",
    "score": r"score|prob|logit|risk|conf|^p([\W_]|\d*$)|pred",
}
HELD_OUT = re.compile(r"(y|labels?)(test|val|valid|eval)|(test|val|valid|eval)(y|labels?)")
CLASS_PREFIX = re.compile(
    r"\.?(p|probability|proba|prob|scores?|pred|logit|confidence)[_. (\[-]", re.IGNORECASE
)
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")


def is_usual(name: str, role: str) -> bool:
    return folded(name) in map(folded, USUAL_NAMES[role].split())


def is_two_faced(name: str) -> bool:
    """Some tools call the truth "label", and others the prediction."""
    return folded(name) in ("label", "labels")


def hints_at(name: str, role: str) -> bool:
    return bool(re.search(HINTS[role], name, re.IGNORECASE))


def is_confidence(name: str) -> bool:
    return bool({"conf", "confidence", "certainty"} & set(_words(name)))


def _words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]


def _role_of(words: Collection[str]) -> str | None:
    """The role, if the words are all of the outputs' roles, or all of the truth's."""
    telling = set(words) - set(FILLER.split())
    score, prediction, truth = (set(WORDS[role].split()) for role in WORDS)
    if telling and telling <= score | prediction:
        return "score" if telling & score else "prediction"
    return "truth" if telling and telling <= truth else None


def plain_role(name: str, columns: Collection[str]) -> str | None:
    """`columns` are those that a name may be about, as "Prediction (Churn)" is about "Churn"."""
    if HELD_OUT.fullmatch(folded(name)):
        return "truth"
    return _role_of(_words(name)) or _about(name, columns)[0]


def subject(name: str, columns: Collection[str]) -> str | None:
    """The column that an output's name says it predicts: "Churn", of "Prediction (Churn)"."""
    return _about(name, columns)[1]


def _about(name: str, columns: Collection[str]) -> tuple[str | None, str | None]:
    words = _words(name)
    if not {"i", *WORDS["score"].split(), *WORDS["prediction"].split()} & set(words):
        return None, None
    for column in columns:
        own = _words(column)
        for start in range(len(words) - len(own) + 1) if own and column != name else ():
            if words[start : start + len(own)] == own:
                rest = words[:start] + words[start + len(own) :]
                role = "prediction" if rest == ["i"] else _role_of(rest)  # SAS: classified Into
                if role in ("prediction", "score"):
                    return role, column
    return None, None


def class_in_name(name: str) -> str | None:
    """The "cat" of p_cat, and of probability(cat)."""
    if not (prefix := CLASS_PREFIX.match(name)):
        return None
    bracketed = prefix[0][-1] in "([" and name.endswith((")", "]"))
    return name[prefix.end() : -1 if bracketed else None]


def scored_class(name: str) -> str | None:
    """The class that a column is named after, once it is known to be a score: the 1 of p1 too."""
    number = re.fullmatch(r"p(-?\d+)", name, re.IGNORECASE)
    return number[1] if number else class_in_name(name)


def header_names(*columns: Columns) -> set[str]:
    """Names that mark a row as the header: the usual ones, and those that a spec states."""
    names = [name for usual in USUAL_NAMES.values() for name in usual.split() if len(name) > 1]
    for value in (v for block in columns for v in block.model_dump(exclude_none=True).values()):
        several = value.values() if isinstance(value, dict) else value
        names += [value] if isinstance(value, str) else several
    return {folded(name) for name in names if not name.isdecimal() and name != NOT_USED}
