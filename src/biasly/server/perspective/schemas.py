"""Perspective's requests and responses. As in Protocol Buffers, null means a field's default."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

ANALYZE_EXAMPLE: dict[str, Any] = {
    "comment": {"text": "You are an idiot."},
    "requestedAttributes": {"TOXICITY": {}},
}
_SUGGEST_EXAMPLE: dict[str, Any] = {
    "comment": {"text": "Thanks!"},
    "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}},
    "doNotStore": True,
}

T = TypeVar("T")
# Google accepts a single value in place of a list, and the R and PHP clients rely on that.
Repeated = Annotated[list[T], BeforeValidator(lambda x: x if isinstance(x, list) else [x])]
EnumValue = str | int  # its name or its number


class Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _accept_empty_list(cls, value: Any) -> Any:
        return {} if value == [] else value  # PHP writes an empty object as []


class Comment(Message):
    text: str | None = None
    type: EnumValue | None = None


class AttributeOptions(Message):
    score_type: EnumValue | None = None
    score_threshold: float | None = None


class Context(Message):
    entries: Repeated[Any] | None = None
    article_and_parent_comment: dict[str, Any] | None = None


class CommentRequest(Message):
    comment: Comment | None = None
    context: Context | None = Field(None, description="Accepted and ignored.")
    languages: Repeated[str] | None = Field(None, description="Codes such as `es` or `pt-BR`.")
    client_token: str | None = None


class AnalyzeRequest(CommentRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [ANALYZE_EXAMPLE]})

    requested_attributes: dict[str, AttributeOptions | None] | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None


class Score(Message):
    value: float | None = None
    type: EnumValue | None = None


class SpanScore(Message):
    begin: int | None = Field(None, description="In UTF-16 units.")
    end: int | None = None
    score: Score | None = None


class AttributeScores(Message):
    summary_score: Score | None = None
    span_scores: Repeated[SpanScore] | None = None


class SuggestRequest(CommentRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_SUGGEST_EXAMPLE]})

    attribute_scores: dict[str, AttributeScores | None] | None = None
    do_not_store: Any = None


class AnalyzeResponse(Message):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str]
    client_token: str | None = None


class SuggestResponse(Message):
    client_token: str | None = None
    requested_languages: list[str] | None = None


class GoogleErrorDetail(BaseModel):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]]


class GoogleErrorResponse(BaseModel):
    error: GoogleErrorDetail
