"""`comments:analyze` and `comments:suggestscore`, whether they come alone or in a batch."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from biasly.detect.batcher import Result, Steps, Window
from biasly.detect.labels import Label
from biasly.detect.runtime import WindowScores
from biasly.detect.verdict import Scores, Span
from biasly.server.errors import ApiError
from biasly.server.perspective.attributes import attribute_names, label_for
from biasly.server.perspective.errors import AnalyzerError
from biasly.server.perspective.languages import assumed_language, refused_languages
from biasly.server.perspective.schemas import AnalyzeRequest, CommentRequest, SuggestRequest
from biasly.server.service import Service

_ATTRIBUTE = re.compile(r"[\w@]{1,40}", re.ASCII)
_MAX_CLAIMS = 30
_PROBABILITY = (None, "SCORE_TYPE_UNSPECIFIED", 0, "PROBABILITY", 1)

Json = dict[str, Any]


def analyze(body: AnalyzeRequest, service: Service) -> Steps[Json]:
    """Validate the request now, and return the steps that score it."""
    text = _comment_text(body, service)
    if not body.requested_attributes:
        raise AnalyzerError("NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes")
    return _analyze_steps(body, text, _attributes(body, text, service), service)


async def suggest_score(body: SuggestRequest, service: Service) -> Json:
    text = _comment_text(body, service)
    if not body.attribute_scores:
        raise ApiError("Missing attribute_scores")
    claims = [
        f"{name}={scores.summary_score.value or 0:g}" if scores and scores.summary_score else name
        for name, scores in body.attribute_scores.items()
        if _ATTRIBUTE.fullmatch(name)
    ]
    if claims and body.do_not_store in (None, False, "false"):
        await service.store_feedback(text, claims[:_MAX_CLAIMS])
    echoed = {"clientToken": body.client_token, "requestedLanguages": body.languages}
    return {name: value for name, value in echoed.items() if value}


def _comment_text(body: CommentRequest, service: Service) -> str:
    comment, context, limit = body.comment, body.context, service.settings.max_comment_bytes
    if not comment or not comment.text:
        raise AnalyzerError("COMMENT_EMPTY", "Comment must be non-empty.")
    if (size := len(comment.text.encode("utf-8", "surrogatepass"))) > limit:
        message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({limit})."
        raise AnalyzerError("COMMENT_TOO_LONG", message)
    if comment.type not in (None, "TEXT_TYPE_UNSPECIFIED", 0, "PLAIN_TEXT", 1):
        raise ApiError("Currently, only 'PLAIN_TEXT' comments are supported.")
    if context and context.entries and context.article_and_parent_comment:
        raise ApiError("Context can have either entries or article_and_parent_comment, not both.")
    return comment.text


def _attributes(
    body: AnalyzeRequest, text: str, service: Service
) -> dict[str, tuple[Label, float]]:
    """The label and the score threshold of each attribute that will be answered."""
    scored, unscored = {}, []
    for name, options in (body.requested_attributes or {}).items():
        if options and options.score_type not in _PROBABILITY:
            raise ApiError("Only the score type PROBABILITY is supported.")
        if label := label_for(name, service.labels):
            scored[name] = label, (options.score_threshold or 0) if options else 0
        else:
            unscored.append(name)
    languages = body.languages or service.languages[:1]
    if refused := refused_languages(languages, text, service.languages):
        raise _language_error([*scored, *unscored][0], refused, "")
    may_drop = body.drop_unsupported_attributes or service.settings.drop_unsupported
    if unscored and not (may_drop and scored):
        offered = " or ".join(attribute_names(*entry)[0] for entry in service.labels.items())
        advice = f". This model does not score it in any language. Ask for {offered}"
        raise _language_error(unscored[0], languages, f"{advice}, and drop unsupported attributes.")
    return scored


def _language_error(attribute: str, languages: Sequence[str], reason: str) -> ApiError:
    return AnalyzerError(
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        f"Attribute {attribute} does not support request languages: {','.join(languages)}{reason}",
        languageNotSupportedByAttributeError={
            "attribute": attribute,
            "detectedLanguages": languages,
            "requestedLanguages": languages,
        },
    )


def _analyze_steps(
    body: AnalyzeRequest, text: str, attributes: dict[str, tuple[Label, float]], service: Service
) -> Steps[Json]:
    pipeline = service.detector.pipeline
    cache: dict[Window, WindowScores] = {}
    verdict = yield from _cached(pipeline.steps(text), cache)
    summary, sentences = verdict.scores, None
    if body.span_annotations:
        sentences = yield from _cached(pipeline.sentence_steps(text), cache)
    spans = list(_in_utf16(text, sentences or [Span(0, len(text), (), summary)]))
    results = {}
    for name, (label, threshold) in attributes.items():
        span_scores = [
            {"begin": span.start, "end": span.end, "score": score}
            for span in spans
            if (score := _score(span.scores, label, threshold))
        ]
        fields = {"spanScores": span_scores, "summaryScore": _score(summary, label, threshold)}
        if present := {field: value for field, value in fields.items() if value}:
            results[name] = present
    detected = [verdict.language or assumed_language(body.languages or (), service.languages)]
    return {
        "attributeScores": results,
        "languages": body.languages or detected,
        "detectedLanguages": detected,
        **({"clientToken": body.client_token} if body.client_token else {}),
    }


def _cached(steps: Steps[Result], cache: dict[Window, WindowScores]) -> Steps[Result]:
    """The same steps, except that the model is not asked again for a window in the cache."""
    try:
        windows = next(steps)
        while True:
            new = [window for window in windows if window not in cache]
            cache.update(zip(new, (yield new), strict=True))
            windows = steps.send([cache[window] for window in windows])
    except StopIteration as finished:
        result: Result = finished.value
        return result


def _score(scores: Scores, label: Label, threshold: float) -> Json | None:
    value = scores[label]
    return None if value is None or value < threshold else {"value": value, "type": "PROBABILITY"}


def _in_utf16(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    def units(part: str) -> int:
        return len(part.encode("utf-16-le", "surrogatepass")) // 2

    position = end = 0
    for span in spans:
        start = end + units(text[position : span.start])
        position, end = span.end, start + units(text[span.start : span.end])
        yield Span(start, end, span.labels, span.scores)
