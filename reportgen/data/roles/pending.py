"""The columns of a sample without outcomes. With no truth to go by, they are the model's own."""

from reportgen.data.roles.chosen import Roles, ScoreColumns
from reportgen.data.roles.naming import SCORES, Naming
from reportgen.read.table import Ref

NO_OUTCOMES_YET = (
    "If this sample's outcomes are not known yet, write it as `{file: …, columns: {truth: none}}`."
)


def without_outcomes(naming: Naming, *, like: Roles) -> Roles:
    """`like` are the roles in the file that the model is judged on."""
    names = {}
    for role in ("prediction", "count", "weight", "cluster"):
        inherited = like.columns.get(role)
        if getattr(naming.own, role) is not None:
            names[role] = naming.require(role) if naming.named(role) else None
        elif inherited and (role != "count" or naming.table.find(inherited.name)):
            names[role] = naming.require(role, inherited.name)
    return Roles(
        table=naming.table,
        truth_table=None,
        columns={role: Ref(naming.table, name) for role, name in names.items() if name},
        truth_id=None,
        scores=_scores(naming, like.scores),
    )


def _scores(naming: Naming, like: ScoreColumns) -> ScoreColumns:
    role = next((role for role in SCORES if getattr(naming.own, role) is not None), None)
    if role and naming.unused(role):
        return ScoreColumns()
    if by_class := role and (naming.several(role) or naming.unpacked(role)):
        return ScoreColumns(by_class=by_class)

    def found(name: str) -> str:
        return naming.require(role) if role else naming.require("score", name)

    if isinstance(like.by_class, dict):
        return ScoreColumns(by_class={label: found(n) for label, n in like.by_class.items()})
    return ScoreColumns(
        single=like.single and found(like.single),
        confidence=like.confidence and found(like.confidence),
        lists=like.lists and found(like.lists),
        by_class=like.by_class and [found(name) for name in like.by_class],
    )
