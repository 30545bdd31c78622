"""The settings file, `thinktab.toml` in the home folder. Every key is optional."""

import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct, field

from thinktab.errors import ThinktabError
from thinktab.home import Home

Positive = Annotated[float, Meta(gt=0)]


class Section(Struct, forbid_unknown_fields=True, frozen=True, kw_only=True):
    pass


class Source(Section):
    """A file, folder, glob or URL, with labels for what its files do not say."""

    path: str
    vendor: str | None = None
    surface: str | None = None
    task_class: str | None = None
    date: datetime.date | None = None


class Alerts(Section):
    min_coverage: Annotated[float, Meta(ge=0, le=1)] = 0.8
    stale_after_days: Positive = 3
    trace_token_cap: Positive = 1_000_000
    drift_min_change: Positive = 0.2


class Settings(Section):
    time_zone: str = "UTC"
    memory_mb: Annotated[int, Meta(ge=256)] = 1000
    webhook_url: str | None = None
    sources: list[Source] = field(default_factory=list)
    # Monthly dollars by task class; the key "total" covers them all.
    budgets: dict[str, Positive] = field(default_factory=dict)
    alerts: Alerts = field(default_factory=Alerts)
    # For flat logs: thinktab's name for a column, then the file's.
    columns: dict[str, str] = field(default_factory=dict)


def read_settings(home: Home) -> Settings:
    if not home.settings.exists():
        return Settings()
    try:
        settings = msgspec.toml.decode(home.settings.read_text("utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ThinktabError(f"{home.settings}: {error}") from None
    try:
        ZoneInfo(settings.time_zone)
    except (KeyError, ValueError, OSError):
        raise ThinktabError(
            f'{home.settings}: time_zone "{settings.time_zone}" is unknown. Use a name such as "Europe/Berlin".'
        ) from None
    return settings
