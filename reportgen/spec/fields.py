"""Field types that need the surroundings: files that exist, and ids that are declared."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    model_validator,
)
from pydantic.fields import FieldInfo

from reportgen.errors import shown, unknown
from reportgen.results import COST, IMPACT_RATIO, PSI
from reportgen.spec.folder import Folder
from reportgen.spec.values import NUMERIC, Name, Number, Proportion, Proportions, Text
from reportgen.spec.yaml_text import as_yaml

MAX_PRICE = 1e15
OTHER = "other"  # as `no_answer`
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The names that later layers declare and a spec may use."""

    metrics: Mapping[str, str]  # every accepted spelling -> id
    ranges: Mapping[str, tuple[float, float]]  # by metric id
    limits: Mapping[str, Mapping[str, float]]  # check id -> its limits
    sections: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Context:
    folder: Folder
    vocabulary: Vocabulary


def context_of(info: ValidationInfo) -> Context:
    assert isinstance(info.context, Context)
    return info.context


def _existing(name: str, info: ValidationInfo) -> str:
    context_of(info).folder.files(name)
    return name


def _metric(name: str, info: ValidationInfo) -> str:
    return _among(name, context_of(info).vocabulary.metrics)


def _gated(name: str, info: ValidationInfo) -> str:
    others = {COST: COST, "costs": COST, PSI: PSI, IMPACT_RATIO: IMPACT_RATIO}
    return _among(name, {**context_of(info).vocabulary.metrics, **others})


def spelt_as_id(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", name.strip().lower())


def _among(name: str, metrics: Mapping[str, str]) -> str:
    spelling = spelt_as_id(name)
    if spelling not in metrics:
        raise ValueError(unknown("metric", name, metrics) + " `reportgen explain` lists them.")
    return metrics[spelling]


def _basis(name: str, info: ValidationInfo) -> str:
    return COST if name.strip().lower() in (COST, "costs") else _metric(name, info)


def _check(name: str, info: ValidationInfo) -> str:
    if name not in (checks := context_of(info).vocabulary.limits):
        raise ValueError(unknown("check", name, checks))
    return name


def _section(name: str, info: ValidationInfo) -> str:
    if name not in (sections := context_of(info).vocabulary.sections):
        raise ValueError(unknown("section", name, sections))
    return name


def _separator(value: str) -> str:
    value = SEPARATOR_NAMES.get(value.lower(), value)
    if len(value) != 1 or not value.isascii() or value in '"\r\n':
        raise ValueError(f'{shown(value)} is not a separator. Write ",", ";", "|" or tab.')
    return value


def task_named(value: Any) -> str:
    """However it is spaced, as in "Multi-label"."""
    return re.sub(r"[\s_-]", "", str(value).lower())


def _only_other(value: str) -> str:
    if value.lower() != OTHER:
        raise ValueError(f"write a list, as in {as_yaml([value])}, or `{OTHER}`.")
    return OTHER


def _shape(value: Any) -> str:
    if isinstance(value, Mapping):
        return "<mapping>"
    return "<list>" if isinstance(value, list | tuple) else "<scalar>"


def _by_shape(expected: str) -> Discriminator:
    """Pick a union's branch by the value's shape, so that one mistake gives one message."""
    return Discriminator(_shape, custom_error_type="shape", custom_error_message=expected)


def _price_kind(value: Any) -> str:
    """What starts as a number does is one, so that a mistyped amount is not sought as a column."""
    is_a_name = isinstance(value, str) and re.match(r"\s*[^\W\d]", value)
    return "<column>" if is_a_name else "<number>"


SCALAR, LIST, MAPPING = Tag("<scalar>"), Tag("<list>"), Tag("<mapping>")
MetricId = Annotated[Text, AfterValidator(_metric)]
GatedId = Annotated[Text, AfterValidator(_gated)]
BasisId = Annotated[Text, AfterValidator(_basis)]
SectionId = Annotated[Text, AfterValidator(_section)]
File = Annotated[Text, Field(min_length=1), AfterValidator(_existing)]
Files = Annotated[
    Annotated[File, SCALAR] | Annotated[list[File], Field(min_length=1), LIST],
    _by_shape("a file or a list of files"),
]
CheckId = Annotated[Text, AfterValidator(_check)]
Names = Annotated[list[Name], Field(min_length=1)]
Slicing = Annotated[
    Annotated[Name, SCALAR] | Annotated[Names, LIST], _by_shape("a column or a list of columns")
]
ScoreColumns = Annotated[
    Annotated[Name, SCALAR] | Annotated[Names, LIST] | Annotated[dict[Name, Name], MAPPING],
    _by_shape("a column, a list of columns or {class: column}"),
]
ClassNames = Annotated[
    Annotated[list[Name], LIST] | Annotated[dict[Name, Name], MAPPING],
    _by_shape("a list, as in [genuine, fraud], or a mapping, as in {0: genuine, 1: fraud}"),
]
Prevalence = Annotated[
    Annotated[Proportion, SCALAR] | Annotated[Proportions, MAPPING],
    _by_shape("a share or {class: share}"),
]
Price = Annotated[
    Annotated[Number, Field(gt=0, le=MAX_PRICE), Tag("<number>")]
    | Annotated[Name, Tag("<column>")],
    Discriminator(_price_kind),
    NUMERIC,
]
Separator = Annotated[Text, AfterValidator(_separator)]
StatedTask = Annotated[
    Literal["binary", "multiclass", "ordinal", "multilabel"], BeforeValidator(task_named)
]
Threshold = Annotated[
    Annotated[Number, SCALAR] | Annotated[dict[Name, Number], Field(min_length=1), MAPPING],
    _by_shape("a number or {label: number}"),
]
NoAnswers = Annotated[
    Annotated[Text, AfterValidator(_only_other), SCALAR] | Annotated[Names, LIST],
    _by_shape("a list of predictions, or other"),
]
Bins = Annotated[
    Annotated[Literal["none"], SCALAR] | Annotated[list[Number], Field(min_length=1), LIST],
    _by_shape("a list of cut points, or none"),
]


def key(description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class SpecBlock(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True
    )  # deferring the build is unsafe in threads

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        known = cls.written_keys()
        return {k: v for k, v in data.items() if v is not None or k not in known}

    @classmethod
    def written_keys(cls) -> dict[str, FieldInfo]:
        """The fields, by the names that a spec writes."""
        return {field.alias or name: field for name, field in cls.model_fields.items()}
