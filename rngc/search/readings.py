"""The two numbers that the paper leaves open, and that users may set."""

from numbers import Integral

WITH_KSG = ("paper", "ngc", "te")  # presets
MOST_NEIGHBOURS = 25  # A target may have as few as 30 steps.
LONGEST = 12  # members of an embedding; KSG loses its power long before


def check_reading(preset: str, k: int | None, m: int | None) -> None:
    """Refuse a `k` or `m` that is out of range, or that `preset` would ignore."""
    for name, value, most, users in (
        ("k", k, MOST_NEIGHBOURS, WITH_KSG),
        ("m", m, LONGEST, ("paper",)),
    ):
        if value is None:
            continue
        if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= value <= most:
            raise ValueError(f"{name} is {value!r}, but must be a whole number from 1 to {most}")
        if preset not in users:
            raise ValueError(
                f"the preset {preset} has no {name}, which is a setting of {', '.join(users)}"
            )
