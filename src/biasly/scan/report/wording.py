"""Shares and differences as a report writes them."""

from biasly.measures.intervals import Estimate


def percent(value: float) -> str:
    """A percentage with enough decimals to show a very small share."""
    decimals = 1 if abs(value) < 1e-9 or abs(value) >= 0.01 else 2 if abs(value) >= 0.001 else 4
    return f"{value:z.{decimals}%}"


def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}"


def with_interval(estimate: Estimate) -> str:
    return f"{percent(estimate.value)} (95%: {interval(estimate)})"


def points(value: float) -> str:
    """A difference between two shares, in percentage points."""
    return ("+" * (value >= 1e-9) + percent(value)).removesuffix("%").replace("-", "−")
