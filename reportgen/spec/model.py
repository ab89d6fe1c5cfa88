"""The spec's keys. Their descriptions become the JSON Schema and the reference page."""

import codecs
import datetime
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from reportgen.errors import shown
from reportgen.results.presentation import DEFAULT_ACCENT, FONT_NAME
from reportgen.spec.fields import (
    BasisId,
    Bins,
    CheckId,
    ClassNames,
    File,
    Files,
    MetricId,
    NoAnswers,
    Prevalence,
    Price,
    ScoreColumns,
    SectionId,
    Separator,
    Slicing,
    SpecBlock,
    StatedTask,
    Threshold,
    key,
)
from reportgen.spec.rules import Gate, Response, Waiver
from reportgen.spec.values import Count, Name, Number, Proportion, Proportions, Text

MAX_MODELS = 50
MAX_CLASSES = 1000
MAX_HEADLINE = 8
MAX_SAMPLES = 24
NOT_USED = "none"
Stated: TypeAlias = str | list[str] | dict[str, str]  # a role's column, or one for each class


class Columns(SpecBlock):
    """Which column holds what: a name, a position from 1, or `none` for "do not use one"."""

    id: Name | None = key("Identifies a case; joins files and pairs models.")
    truth: ScoreColumns | None = key(
        "The true label. If it is one-hot: `{class: column}`, or columns in `classes` order. With "
        "several labels a case, also a pattern such as `y_*`."
    )
    prediction: ScoreColumns | None = key(
        "The predicted label. With several labels a case it takes the forms of `truth`."
    )
    score: Name | None = key("The positive class's score.")
    scores: ScoreColumns | None = key(
        "A score for each class: `{class: column}`, columns in `classes` order, or one column "
        "of lists in `classes` order. With several labels a case, also a pattern such as `p_*`."
    )
    confidence: Name | None = key(
        "The probability of whichever class is predicted, for any number of classes."
    )
    count: Name | None = key("How many identical rows this row stands for.")
    weight: Name | None = key("A sampling weight.")
    time: Name | None = key("A date or timestamp.")
    run: Name | None = key("The fold or repeat.")
    cluster: Name | None = key("The subject that rows share: patient, customer.")
    grade: Name | None = key("A band of the score, such as a rating, to back-test; two classes.")


class Reading(SpecBlock):
    """How to read a file. At the top level these keys apply to every file."""

    columns: Columns = key("Which column holds what; a file's own keys override.", Columns())
    header: bool | None = key("`false` if the first line is data; columns then go by position.")
    separator: Separator | None = key("One character, or `tab` or `space`. Default: detected.")
    decimal: Literal[".", ","] | None = key("The decimal mark. Default: detected.")
    encoding: Text | None = key("As in `utf-8`, `cp1250`, `shift_jis`. Default: detected.")
    skip_rows: Count | None = key("Lines above the header. Default: detected.")
    sheet: Name | None = key("The workbook's sheet, where it has several.")
    time_format: Text | None = key("As in `%d/%m/%Y`. Default: detected, if only one fits.")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str) -> str:
        try:
            "a".encode(value)
        except (LookupError, ValueError):
            raise ValueError(f"unknown encoding {shown(value)}. Try utf-8 or cp1252.") from None
        return codecs.lookup(value).name


class Source(Reading):
    """A table: `*_file` keys take a path, or a mapping with `file` and the reading keys."""

    file: File | None = key("A file, a glob or a folder of parts.")
    data: SkipJsonSchema[Any] = key("In Python only: a frame or a mapping of arrays, for `file`.")

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        given = [
            k for k in ("file", "data", "counts", "matrix") if getattr(self, k, None) is not None
        ]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} are both given. Keep one.")
        if not given:
            choices = "`file`, `counts` or `matrix`" if isinstance(self, Model) else "`file`"
            raise ValueError(f"no data is given. Add {choices}.")
        return self


def _as_source(value: Any) -> Any:
    if isinstance(value, Mapping | list):
        return value
    return {"data": value} if hasattr(value, "columns") else {"file": value}


SourceOrPath = Annotated[Source, BeforeValidator(_as_source, json_schema_input_type=Source | str)]


class TypedCounts(SpecBlock):
    """A two-class result typed by hand."""

    tp: Count = Field(description="Positives flagged.")
    fn: Count = Field(description="Positives missed.")
    fp: Count = Field(description="Negatives flagged.")
    tn: Count = Field(description="Negatives passed.")


class Model(Source):
    """One model. It also takes `file` and the reading keys."""

    name: Name | None = key("Default: the file's name.")
    counts: TypedCounts | None = key("`{tp, fn, fp, tn}`, in place of a file.")
    matrix: list[list[Count]] | None = key("Rows actual, columns predicted, in `classes` order.")
    threshold: Threshold | None = key(
        "Positive when score ≥ threshold, on the score's own scale; overrides a prediction "
        "column. With several labels a case, also `{label: threshold}`. Default: 0.5, or 0 for "
        "logits."
    )
    abstain_below: Proportion | None = key(
        "No answer where the probability of the predicted class is under this."
    )
    score_type: Literal["probability", "logit", "rank"] = key(
        "`probability`, `logit`, or `rank` (any scale, higher is more positive).", "probability"
    )
    lower_is_positive: bool = key(
        "For points where higher is safer: positive when score ≤ threshold. With a threshold "
        "beyond 0 to 1, `score_type` is then `rank` unless stated.",
        default=False,
    )
    reference_file: SourceOrPath | None = key("Earlier predictions, to look for drift.")
    samples: Annotated[dict[Name, SourceOrPath], Field(max_length=MAX_SAMPLES)] = key(
        "`{name: file}`: other samples to show beside this one, never pooled with it. The first "
        "is the base for PSI. One without outcomes takes `columns: {truth: none}`.",
        {},
    )

    @field_validator("matrix")
    @classmethod
    def _square(cls, rows: list[list[int]]) -> list[list[int]]:
        if not 2 <= len(rows) <= MAX_CLASSES or any(len(row) != len(rows) for row in rows):
            raise ValueError(
                f"a matrix is square, with 2 to {MAX_CLASSES:,} rows. "
                "Give one row and one column for each class."
            )
        return rows

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.cells is not None:
            if not any(map(any, self.cells)):
                raise ValueError("every count is 0. Type the numbers of cases.")
            if self.threshold is not None or self.reference_file:
                raise ValueError("`threshold` and `reference_file` need a `file`. Remove them.")
            if self.samples or self.lower_is_positive:
                raise ValueError("`samples` and `lower_is_positive` need a `file`. Remove them.")
            if self.abstain_below is not None:
                raise ValueError("`abstain_below` needs a `file`. Remove it.")
        each = self.threshold.values() if isinstance(self.threshold, dict) else [self.threshold]
        if self.score_type == "probability" and not all(0 <= (t or 0) <= 1 for t in each):
            if self.lower_is_positive and "score_type" not in self.model_fields_set:
                return self.model_copy(update={"score_type": "rank"})
            raise ValueError(
                "the threshold is not a probability. Write one from 0 to 1, or set `score_type`. "
                "For points where higher is safer, write `lower_is_positive: true`."
            )
        return self

    @property
    def cells(self) -> list[list[int]] | None:
        c = self.counts
        return [[c.tn, c.fp], [c.fn, c.tp]] if c else self.matrix


class ErrorCosts(SpecBlock):
    """What each kind of mistake costs, in any one unit."""

    false_positive: Price = Field(description="The cost of a false alarm, or its column.")
    false_negative: Price = Field(description="The cost of a missed case, or its column.")

    @property
    def columns(self) -> dict[str, str]:
        """The costs that differ from case to case, by the kind of mistake."""
        return {kind: price for kind, price in self if isinstance(price, str)}


class StatedDeployment(SpecBlock):
    """Where the model will run."""

    prevalence: Prevalence | None = key(
        'The positive share: `0.01`, `1%`, `"1:99"`, `"1 in 100"`; or `{class: share}`.'
    )
    costs: ErrorCosts | None = key(
        "`{false_positive, false_negative}`, each a number or a column; two classes only."
    )
    capacity: Proportion | None = key(
        "The share of cases that people can review: the flags of two classes or, with more "
        "classes or where a model may give no answer, the cases that it leaves to them."
    )
    shares: dict[Name, Proportions] = key(
        "The population's make-up: `{column: {value: share}}`.", {}
    )


class Review(SpecBlock):
    """The model card and the sign-off table."""

    owner: Text | None = key("Who answers for the model.")
    version: Text | None = key("The version under review.")
    intended_use: Text | None = key("What it is for.")
    out_of_scope_use: Text | None = key("What it must not be used for.")
    data_source: Text | None = key("Where the test data came from.")
    data_dates: Text | None = key("The dates it covers.")
    why_these_metrics: Text | None = key("Why these measures suit this use.")
    limitations: Text | None = key("Known limits.")
    opinion: Text | None = key("The reviewer's own opinion, shown beside the conclusion.")
    signers: list[Name] = key("One role for each line of the sign-off table.", [])


class Theme(SpecBlock):
    """House style."""

    logo: File | None = key("A PNG, JPEG or SVG file.")
    accent: Text = key('A colour, as in `"#1f4e79"`.', DEFAULT_ACCENT)
    font: Annotated[Text, Field(pattern=FONT_NAME)] | None = key("An installed font family.")
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(lambda v: str(v).lower())] = key(
        "`a4` or `letter`.", "a4"
    )
    footer: Name | None = key("Text at the foot of every page.")
    css: Text | None = key("Extra CSS, or a path to a `.css` file.")
    templates: Text | None = key("A folder that holds a `report.html.j2` override.")

    @field_validator("accent")
    @classmethod
    def _colour(cls, value: str) -> str:
        if not re.fullmatch(r"#?([0-9a-fA-F]{3}){1,2}", value):
            raise ValueError(f'{shown(value)} is not a colour. Write it as "#1f4e79", in quotes.')
        digits = value.lstrip("#").lower()
        return "#" + (digits if len(digits) == 6 else "".join(2 * d for d in digits))

    @model_validator(mode="before")
    @classmethod
    def _unquoted_colour(cls, data: Any) -> Any:
        if isinstance(data, Mapping) and data.get("accent", "") is None:
            raise ValueError('`accent` is empty, as # starts a comment. Write "#1f4e79" in quotes.')
        return data


class Spec(Reading):
    """A review: the models, their files and what to ask of them."""

    title: Name = key("The report's title.", "Classifier review")
    models: list[Model] = Field(description="The models.", min_length=1, max_length=MAX_MODELS)
    task: StatedTask | None = key(
        "`ordinal` (`classes` gives the order) or `multilabel`. Default: one label a case, in no "
        "order; `binary` and `multiclass` say so."
    )
    positive: Name | None = key("The class to detect. With several classes: the one to follow.")
    classes: ClassNames | None = key("A list gives the order; a mapping also names the codes.")
    truth_file: SourceOrPath | None = key(
        "Truth and slices kept apart; joined by id, else by line."
    )
    missing: Literal["error", "exclude"] = key("`exclude` drops and counts bad rows.", "error")
    ignore_labels: list[Name] = key("True labels whose rows are dropped and counted.", [])
    answers: dict[Name, Name] = key("`{spelling: class}`: other ways to predict a class.", {})
    no_answer: NoAnswers | None = key(
        "A list of predictions that are no answer, or `other`: anything outside the classes. "
        "With either, so is a blank."
    )
    tag_separator: Separator | None = key(
        'What joins several labels in one cell, as in `"|"` or `space`. Default: detected.'
    )
    champion: Name | None = key(
        "The model in use now. Each other model is compared with it, class by class and group by "
        "group. Default: all pairs are compared, overall."
    )
    previous: Files | None = key(
        "The last review's `report.pdf` or `results.json`, or a list of them, oldest first."
    )
    primary: BasisId | None = key(
        "The metric that chooses between the models, or `cost`. Default: recall at the capacity, "
        "else cost, else ROC AUC where no threshold was chosen, else balanced accuracy (macro F1 "
        "for several classes, quadratic kappa for ordered ones, micro F1 for several labels a "
        "case). Where answers can be missing, it is a figure on all cases."
    )
    headline: Annotated[list[MetricId], Field(min_length=1, max_length=MAX_HEADLINE)] | None = key(
        f"The rows of page one's table: up to {MAX_HEADLINE} metrics. Default: those that suit "
        "the task."
    )
    deployment: StatedDeployment = key("Where the model will run.", StatedDeployment())
    slices: list[Slicing] = key("Columns to break results down by; a list is an intersection.", [])
    protected: list[Name] | None = key(
        "Columns of protected attributes. They are sliced too, and only their flag rates can "
        "raise a warning. Default: slices with a name such as sex, race or age; `[]` means none."
    )
    favourable: Name | None = key(
        "The class that people want to be given; impact ratios are of it. Default: they are of "
        "the positive class, and a gap in either outcome counts."
    )
    bins: dict[Name, Bins] = key(
        "Cut points for a numeric slice, or `none` to keep each value. Default: fifths, for a "
        "column with over 20 different numbers.",
        {},
    )
    features: list[Name] = key("Columns to examine for drift, leakage and weak segments.", [])
    segments: bool = key("`false` skips the search of `features` for weak segments.", default=True)
    training_file: SourceOrPath | None = key("Ids, clusters, times and features used in training.")
    gates: list[Gate] = key("Conditions to meet; a failure exits 1.", [])
    waivers: list[Waiver] = key("Findings accepted, each with its reason.", [])
    responses: list[Response] = key("What is being done about findings, by whom and when.", [])
    limits: dict[CheckId, dict[Text, Number]] = key("`{check: {limit: value}}`.", {})
    review: Review | None = key("The model card and the sign-off table.")
    notes: Text | None = key("Markdown text, or a path to a `.md` file.")
    theme: Theme = key("House style.", Theme())
    sections: list[SectionId] | None = key(
        "The sections to show, in order. Default: all, those with a warning first. "
        "Page one and the findings always show."
    )
    confidence: Proportion = key(
        "The intervals' confidence level. A gate or a warning that goes by an interval's end "
        "follows it. Skill, and whether a fault is ruled out, are always judged at 95%.",
        0.95,
        ge=0.5,
        le=0.9999,
    )
    seed: Count = key("Seeds the simulated intervals.", 0)
    date: datetime.date | None = key("Default: `SOURCE_DATE_EPOCH`, else today.")

    @field_validator("classes")
    @classmethod
    def _distinct(cls, classes: list[str] | dict[str, str]) -> list[str] | dict[str, str]:
        names = list(classes.values()) if isinstance(classes, dict) else classes
        if not 2 <= len(set(names)) <= MAX_CLASSES:
            raise ValueError(f"list from 2 to {MAX_CLASSES:,} different classes.")
        name, times = Counter(names).most_common(1)[0]
        if times > 1 and isinstance(classes, list):
            raise ValueError(f"{shown(name)} is listed twice. Keep one.")
        return classes

    @property
    def is_multilabel(self) -> bool:
        return self.task == "multilabel"

    @property
    def declares_no_answers(self) -> bool:
        return bool(self.no_answer or any(model.abstain_below for model in self.models))

    @property
    def slicings(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(map(slicing, [*self.slices, *(self.protected or ())])))

    @property
    def tables(self) -> list[Source]:
        """Every entry that may name a table."""
        beside = (own for m in self.models for own in (m.reference_file, *m.samples.values()))
        return [own for own in (*self.models, *beside, self.truth_file, self.training_file) if own]

    @property
    def previous_files(self) -> list[str]:
        return [self.previous] if isinstance(self.previous, str) else self.previous or []

    @property
    def model_names(self) -> list[str]:
        return model_names([(model.name, model.file) for model in self.models])


def slicing(entry: str | list[str]) -> tuple[str, ...]:
    return (entry,) if isinstance(entry, str) else tuple(dict.fromkeys(entry))


def model_names(models: list[tuple[str | None, str | None]]) -> list[str]:
    """From (name, file) pairs: the name, else the file's where that is unique, else a number."""

    def stem(file: str | None) -> str:
        path = PurePosixPath((file or "").replace("\\", "/").removesuffix(".gz"))
        return path.parent.name if "*" in path.name else path.stem

    wanted = [name or stem(file) for name, file in models]
    return [
        name or (own if own and wanted.count(own) == 1 else f"Model {position}")
        for position, ((name, _), own) in enumerate(zip(models, wanted, strict=True), 1)
    ]
