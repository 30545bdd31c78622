"""Which rows an audit looks at."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """Everything, or only the days and file reads that one build changed. An empty day is "undated"."""

    days: frozenset[str] | None = None
    read_ids: frozenset[int] | None = None

    @property
    def day_filter(self) -> str:
        if self.days is None:
            return "true"
        dates = ", ".join(f"date '{day}'" for day in sorted(self.days) if day)
        tests = ["call_date is null" if "" in self.days else "false", f"call_date in ({dates})" if dates else "false"]
        return f"({' or '.join(tests)})"

    @property
    def read_filter(self) -> str:
        if self.read_ids is None:
            return "true"
        return f"read_id in ({', '.join(map(str, sorted(self.read_ids)))})" if self.read_ids else "false"
