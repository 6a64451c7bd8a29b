"""Whether --tags and --skip-tags keep a task."""

from __future__ import annotations

from .settings import Settings

SPECIAL_TAGS = ("all", "always", "never", "tagged", "untagged")


def is_wanted(tags: set[str], settings: Settings) -> bool:
    skipped = set(settings.skip_tags)
    only = set(settings.tags or ["all"])
    kind = "tagged" if tags - {"untagged"} else "untagged"
    if "all" in skipped:
        return "always" in tags and "always" not in skipped
    if kind in skipped or tags & skipped:
        return False
    if "always" in tags or tags & only:
        return True
    return "never" not in tags and ("all" in only or kind in only)
