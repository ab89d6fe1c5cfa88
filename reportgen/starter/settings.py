"""What a build would ask for, guessed and written down with a comment for the user to check."""

from collections.abc import Iterator

import numpy as np

from reportgen.data.roles.chosen import Roles
from reportgen.data.roles.survey import OVERSHOOT, Survey
from reportgen.data.spellings import are_codes, meaning, natural_order
from reportgen.spec.model import Stated
from reportgen.spec.yaml_text import as_yaml

MOST_SLICE_VALUES = 20
NEGATIVE_IN_LIST = r"[\[(,\s]-\d"


def truth_as_stated(roles: Roles) -> Stated:
    one_hot = roles.one_hot
    if not one_hot or len(one_hot.columns) == 1:
        return roles.columns["truth"].name
    classes, columns = one_hot.classes, one_hot.columns
    return dict(zip(classes, columns, strict=True)) if classes else columns


def scale_lines(roles: Roles) -> Iterator[str]:
    """The scores' type and threshold, by the values in the first rows."""
    scores, survey = roles.scores, Survey(roles.table)
    values = np.concatenate([[], *(survey.numbers(name) for name in scores.plain)])
    in_lists = scores.lists and roles.table.head[scores.lists].str.contains(NEGATIVE_IN_LIST).any()
    cut_by_score = scores.single and "prediction" not in roles.columns
    if in_lists or (values < -OVERSHOOT).any():
        yield "score_type: logit  # guessed from the negative scores; or rank, with a threshold"
    elif (values > 1 + OVERSHOOT).any():
        yield "score_type: rank  # guessed, as some scores are above 1"
        if cut_by_score:
            yield f"threshold: {np.nanmedian(values):.4g}  # just the median: write the one you use"
    elif cut_by_score:
        yield "# threshold: 0.5  # positive when the score is at least this"


def class_order(roles: Roles) -> str | None:
    """Scores that go by position need the classes in their order, unless those count from 0."""
    by_position = roles.scores.lists or isinstance(roles.scores.by_class, list)
    if not by_position or (roles.one_hot and not roles.one_hot.classes):
        return None
    truth = roles.columns["truth"]
    seen = roles.one_hot.classes if roles.one_hot else Survey(truth.table).labels(truth.name)
    ordered = sorted(seen or (), key=natural_order)
    meanings = set(map(meaning, ordered))
    if len(ordered) < 2 or (are_codes(meanings) and min(map(int, meanings)) == 0):
        return None
    return f"{as_yaml(ordered)}  # guessed: must be in the order of the scores"


def slice_candidates(roles: Roles) -> list[str]:
    truth = roles.columns["truth"]
    survey, most = Survey(truth.table), min(MOST_SLICE_VALUES, truth.table.head.height / 3)
    used = {ref.name for ref in roles.columns.values()} | set(roles.scores.names)
    used |= set(roles.one_hot.columns if roles.one_hot else ())
    used |= {name for own in roles.tags.values() for name in own.columns}
    spare = (name for name in survey.label_columns if name not in used)
    return [name for name in spare if 1 < len(survey.labels(name)) <= most]
