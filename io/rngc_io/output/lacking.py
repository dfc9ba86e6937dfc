"""The words for a month in which some airline or airport lacks many of its flights."""

from collections import Counter
from collections.abc import Iterable, Mapping

MOST_NAMED = 3

# The share of flights that each lacks, such as {"airline AA": 0.72}. A row of `runs` holds pairs.
Lacking = Mapping[str, float] | Iterable[tuple[str, float]] | None


def lacking_warning(month: str, lacking: Lacking) -> str | None:
    """One sentence that names the worst gaps, those of airlines first, or None if there is none."""
    shares = Counter(dict(lacking or {})).most_common()
    if not shares:
        return None
    shares.sort(key=lambda each: each[0].startswith("airport "))
    named = ", ".join(f"{share:.0%} for {name}" for name, share in shares[:MOST_NAMED])
    more = f" and {len(shares) - MOST_NAMED:,} more" * (len(shares) > MOST_NAMED)
    return (
        f"{month} lacks flights that were dropped or have no outcome ({named}{more}), "
        "so figures for these understate their delay."
    )
