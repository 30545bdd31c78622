"""Decide whether the reference snapshot is out of date, and make a new one."""

from collections.abc import Iterator
from importlib.metadata import version

from msgspec import json
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from thinktab.loaders.reference.overrides import Overrides
from thinktab.loaders.reference.rows import (
    Budget,
    PricedModel,
    ReferenceRow,
    Setting,
    StaleSource,
)
from thinktab.project import project_hash
from thinktab.settings import Settings


def _hash(*values: object) -> str:
    return xxh3_64_hexdigest(json.encode(values))


def reference_hash(overrides: Overrides, settings: Settings, stale: list[StaleSource]) -> str:
    tuning = (settings.time_zone, settings.alerts, settings.budgets)
    return _hash(overrides, tuning, stale, version("genai-prices"), project_hash())


def rules_hash(overrides: Overrides, settings: Settings) -> str:
    shapes = [replace(shape, evidence=None) for shape in overrides.shapes]
    return _hash(shapes, overrides.task_rules, settings.time_zone, settings.alerts.trace_token_cap)


def snapshot(
    overrides: Overrides, settings: Settings, stale: list[StaleSource], models: set[tuple[str, str]]
) -> Iterator[ReferenceRow]:
    # Imported here because the price list takes longer to import than a quiet run takes in all.
    from thinktab.loaders.reference.rate_cards import ListPrice, rate_cards

    yield Setting(
        time_zone=settings.time_zone,
        min_coverage=settings.alerts.min_coverage,
        trace_token_cap=settings.alerts.trace_token_cap,
        drift_min_change=settings.alerts.drift_min_change,
    )
    yield from (Budget(task_class=name, monthly_usd=usd) for name, usd in settings.budgets.items())
    yield from (replace(row) for row in (*stale, *overrides.shapes, *overrides.task_rules))
    for vendor, model in sorted(models):
        listed = ListPrice(vendor, model)
        cards = rate_cards(vendor, model, listed, overrides)
        list_model = listed.model.id if listed.model else None
        yield PricedModel(vendor=vendor, model=model, list_model=list_model, cards_hash=_hash(cards))
        yield from cards
