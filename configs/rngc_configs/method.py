"""The settings that decide what the search finds in a given set of flights."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from rngc.search.readings import check_reading


class Method(BaseModel):
    """How flights become networks."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    preset: Literal["default", "paper", "ngc", "te", "gc"] = Field(
        default="default", description="On flights the default is `routes`, rngc's own search."
    )
    k: int | None = Field(default=None, description="The neighbours of the paper's estimator.")
    m: int | None = Field(default=None, description="The paper's steps with exact CMI.")
    max_lag: int = Field(default=6, ge=1, le=24, description="The largest lag, in hours.")
    alpha: float = Field(default=0.05, gt=0, le=0.5, description="The error rate of each target.")
    seed: int = Field(default=0, ge=0)
    source: Literal["arrival", "departure"] = Field(
        default="arrival", description="Which delay of the other airports explains arrival delay."
    )
    min_hours: int = Field(
        default=60, ge=40, description="Observed hours that make an airport a node."
    )
    random_networks: int = Field(
        default=1000, ge=2, le=100_000, description="The metrics' baseline."
    )
    groups: dict[str, tuple[str, ...]] = Field(
        default={}, description="Strata of several airlines, each with their codes."
    )

    @field_validator("preset", mode="before")
    @classmethod
    def _one_name_for_one_search(cls, preset: Any) -> Any:
        """Published months hold the name `default`, and `routes` must not outdate them."""
        if preset == "surface":
            raise ValueError("surface is the search on series; that on flights is routes")
        return "default" if preset == "routes" else preset

    @field_validator("groups", mode="before")
    @classmethod
    def _plain_groups(cls, groups: Any) -> Any:
        if not isinstance(groups, dict):
            return groups
        plain = {}
        for name, members in groups.items():
            listed = members if isinstance(members, list | tuple) else str(members).split(",")
            plain[name] = sorted({str(code).strip().upper() for code in listed})
            if name.strip().lower() in ("", "all") or ":" in name:
                raise ValueError(f'a group cannot be named "{name}"')
            if not plain[name] or "" in plain[name]:
                raise ValueError(f'give {name} its airlines, such as ["UA", "OO"]')
        return plain

    @model_validator(mode="after")
    def _a_reading_of_the_preset(self) -> "Method":
        check_reading(self.preset, self.k, self.m)
        return self
