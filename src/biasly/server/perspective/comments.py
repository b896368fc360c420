"""`comments:analyze` and `comments:suggestscore`, whether they come alone or in a batch."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from biasly.detect.batcher import Steps
from biasly.detect.labels import Label
from biasly.detect.language import foreign_language
from biasly.detect.pipeline import Pipeline
from biasly.detect.verdict import Scores, Span
from biasly.server.perspective.attributes import label_of, scored_attributes
from biasly.server.perspective.errors import AnalyzerRefusal
from biasly.server.perspective.messages import AnalyzeRequest, CommentRequest, SuggestRequest
from biasly.server.refusal import Refusal
from biasly.server.service import Service

_ENGLISH = re.compile(r"eng?(?:[-_].*)?|und|", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"[\w@]{1,40}", re.ASCII)
_MOST_CLAIMS = 30
_PROBABILITY = (None, "SCORE_TYPE_UNSPECIFIED", 0, "PROBABILITY", 1)

Answer = dict[str, Any]


def analyze(asked: AnalyzeRequest, service: Service) -> Steps[Answer]:
    """Refuses a bad request at once. The work that it gives is for the queue."""
    text = _text_of(asked, service)
    if not asked.requested_attributes:
        raise AnalyzerRefusal("NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes")
    return _analysis(asked, text, _labels(asked, text, service), service.detector.pipeline)


async def suggest_score(asked: SuggestRequest, service: Service) -> Answer:
    text = _text_of(asked, service)
    if not asked.attribute_scores:
        raise Refusal("Missing attribute_scores")
    claims = [
        f"{name}={scores.summary_score.value or 0:g}" if scores and scores.summary_score else name
        for name, scores in asked.attribute_scores.items()
        if _ATTRIBUTE.fullmatch(name)
    ]
    if claims and asked.do_not_store in (None, False, "false"):
        await service.store_feedback(text, claims[:_MOST_CLAIMS])
    echoes = {"clientToken": asked.client_token, "requestedLanguages": asked.languages}
    return {name: value for name, value in echoes.items() if value}


def _text_of(asked: CommentRequest, service: Service) -> str:
    comment, context, most = asked.comment, asked.context, service.settings.max_comment_bytes
    if not comment or not comment.text:
        raise AnalyzerRefusal("COMMENT_EMPTY", "Comment must be non-empty.")
    if (size := len(comment.text.encode("utf-8", "surrogatepass"))) > most:
        message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({most})."
        raise AnalyzerRefusal("COMMENT_TOO_LONG", message)
    if comment.type not in (None, "TEXT_TYPE_UNSPECIFIED", 0, "PLAIN_TEXT", 1):
        raise Refusal("Currently, only 'PLAIN_TEXT' comments are supported.")
    if context and context.entries and context.article_and_parent_comment:
        raise Refusal("Context can have either entries or article_and_parent_comment, not both.")
    return comment.text


def _labels(asked: AnalyzeRequest, text: str, service: Service) -> dict[str, Label]:
    """The label for each attribute that will be answered."""
    labels, unscored = {}, []
    for name, options in (asked.requested_attributes or {}).items():
        if options and options.score_type not in _PROBABILITY:
            raise Refusal("Only the score type PROBABILITY is supported.")
        if label := label_of(name, service.detector.pipeline.thresholds.by_label):
            labels[name] = label
        else:
            unscored.append(name)
    languages = asked.languages or ["en"]
    foreign = [code[:35] for code in languages if not _ENGLISH.fullmatch(code)]
    # A bilingual site names both of its languages, and the text shows which applies.
    if foreign and (len(foreign) == len(languages) or foreign_language(text)):
        raise _unsupported([*labels, *unscored][0], foreign, "")
    drops = asked.drop_unsupported_attributes or service.settings.drop_unsupported
    if unscored and not (drops and labels):
        offered = " or ".join(scored_attributes(service.detector.pipeline.thresholds.by_label))
        advice = f". This model does not score it in any language. Ask for {offered}"
        raise _unsupported(unscored[0], languages, f"{advice}, and drop unsupported attributes.")
    return labels


def _unsupported(attribute: str, languages: Sequence[str], reason: str) -> Refusal:
    return AnalyzerRefusal(
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        f"Attribute {attribute} does not support request languages: {','.join(languages)}{reason}",
        languageNotSupportedByAttributeError={
            "attribute": attribute,
            "detectedLanguages": languages,
            "requestedLanguages": languages,
        },
    )


def _analysis(
    asked: AnalyzeRequest, text: str, labels: dict[str, Label], pipeline: Pipeline
) -> Steps[Answer]:
    summary = (yield from pipeline.steps(text)).scores
    sentences = (yield from pipeline.sentence_steps(text)) if asked.span_annotations else []
    spans = list(_in_utf16(text, sentences or [Span(0, len(text), (), summary)]))
    scores = {}
    for name, label in labels.items():
        options = (asked.requested_attributes or {})[name]
        lowest = (options.score_threshold if options else None) or 0
        attribute: Answer = {}
        if kept := [span for span in spans if _value(span.scores, label) >= lowest]:
            attribute["spanScores"] = [
                {"begin": span.start, "end": span.end, "score": _score(span.scores, label)}
                for span in kept
            ]
        if _value(summary, label) >= lowest:
            attribute["summaryScore"] = _score(summary, label)
        if attribute:
            scores[name] = attribute
    detected = [foreign_language(text) or "en"]
    return {
        "attributeScores": scores,
        "languages": asked.languages or detected,
        "detectedLanguages": detected,
        **({"clientToken": asked.client_token} if asked.client_token else {}),
    }


def _value(scores: Scores, label: Label) -> float:
    value = scores[label]
    assert value is not None  # `label_of` gives only labels that the model scores
    return value


def _score(scores: Scores, label: Label) -> Answer:
    return {"value": _value(scores, label), "type": "PROBABILITY"}


def _in_utf16(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    def units(part: str) -> int:
        return len(part.encode("utf-16-le", "surrogatepass")) // 2

    position = end = 0
    for span in spans:
        start = end + units(text[position : span.start])
        position, end = span.end, start + units(text[span.start : span.end])
        yield Span(start, end, span.labels, span.scores)
