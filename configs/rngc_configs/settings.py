"""All settings of a job, from flags, RNGC_* variables, a TOML file and the defaults."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    SettingsConfigDict,
)

from rngc_configs.errors import SettingsError
from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method

PREFIX = "RNGC_"
COMMAND_LINE_VARIABLES = ("RNGC_CONFIG", "RNGC_LOG_FORMAT")
CLUSTER_CHOICES = ("scheduler", "scheduler_file", "workers")


class Settings(Method):
    """What to compute, how to read the input, and where to run."""

    input: InputSettings = InputSettings()
    airlines: str = Field(default="all", description="all, none, topN or codes such as AA,WN.")
    airline_names: dict[str, str] = Field(default={}, description="A name to show for each code.")
    window: int = Field(default=1, ge=1, le=12, description="The months behind each network.")
    scheduler: str | None = Field(default=None, description="The address of a Dask scheduler.")
    scheduler_file: Path | None = Field(
        default=None, description="The file that a scheduler wrote."
    )
    workers: int | None = Field(default=None, ge=1, le=1024, description="Local worker processes.")
    deadline_seconds: float = Field(
        default=30, ge=1, le=86_400, description="How long to go without a scheduler or workers."
    )
    lease_seconds: float = Field(
        default=120,
        ge=2,
        le=86_400,
        description="How long the lock outlives a run that died elsewhere.",
    )
    performance_report: Path | None = Field(
        default=None, description="Where to write Dask's report."
    )

    @field_validator("airlines", mode="before")
    @classmethod
    def _one_spelling(cls, value: Any) -> str:
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value).strip()
        if re.fullmatch(r"all|none|top[1-9]\d*", text.lower()):
            return text.lower()
        codes = {code.strip().upper() for code in text.split(",")}
        if "" in codes or codes & {"ALL", "NONE", "TOP0"}:
            raise ValueError("give all, none, topN such as top10, or codes such as AA,WN")
        return ",".join(sorted(codes))

    @field_validator("airline_names")
    @classmethod
    def _upper_case_codes(cls, names: dict[str, str]) -> dict[str, str]:
        return {code.strip().upper(): name for code, name in names.items()}

    @field_validator("scheduler")
    @classmethod
    def _an_address(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"(\w+://)?[^\s@/]+:\d{1,5}", value):
            raise ValueError("give an address such as tcp://HOST:8786")
        return value

    @model_validator(mode="after")
    def _one_cluster(self) -> "Settings":
        if sum(getattr(self, choice) is not None for choice in CLUSTER_CHOICES) > 1:
            raise ValueError("give only one of scheduler, scheduler_file and workers")
        return self

    @property
    def method(self) -> Method:
        return Method(**self.model_dump(include=set(Method.model_fields)))

    def deciding(self) -> dict[str, Any]:
        """The settings that decide a stratum's rows, as JSON values."""
        return self.model_dump(mode="json", include={*Method.model_fields, "input", "window"})


def load_settings(config: str | os.PathLike[str] | None = None, **flags: Any) -> Settings:
    """Flags beat variables, which beat the file. A flag that is None was not given."""
    config = config or os.environ.get("RNGC_CONFIG")
    layers: dict[str, dict[str, Any]] = {}

    # `Settings` is no `BaseSettings` itself, so that one made in Python ignores the variables.
    class Layered(BaseSettings, Settings):
        model_config = SettingsConfigDict(
            env_prefix=PREFIX,
            env_nested_delimiter="__",
            env_ignore_empty=True,
            enable_decoding=False,
        )

        @classmethod
        def settings_customise_sources(cls, *_: Any, **__: Any) -> tuple[InitSettingsSource, ...]:
            return tuple(InitSettingsSource(cls, layer) for layer in layers.values())

    layers["the command line"] = {name: flag for name, flag in flags.items() if flag is not None}
    layers[f"the {PREFIX}* variables"] = _from_variables(Layered)
    layers[str(config)] = _from_file(Path(config)) if config else {}
    # The highest layer that chooses a cluster decides: `--workers 2` overrides a file's scheduler.
    for layer in [each for each in layers.values() if each.keys() & CLUSTER_CHOICES][1:]:
        for choice in CLUSTER_CHOICES:
            layer.pop(choice, None)
    try:
        return Settings(**Layered().model_dump(exclude_unset=True))
    except ValidationError as error:
        problems = (_explain(problem, layers) for problem in error.errors())
        raise SettingsError("\n".join(problems)) from None


def _from_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the config file {path}: {error}") from None


def _from_variables(settings: type[BaseSettings]) -> dict[str, Any]:
    """RNGC_MAX_LAG sets `max_lag`, and RNGC_INPUT__ENCODING sets `encoding` under `[input]`."""
    source = EnvSettingsSource(settings)
    # The library passes over a variable that names no setting, but a slip must be reported.
    names = {
        variable.removeprefix(PREFIX).lower().partition("__")[0]: text
        for variable, text in os.environ.items()
        if variable.startswith(PREFIX) and variable not in COMMAND_LINE_VARIABLES and text
    }
    return names | source()


def _explain(problem: Mapping[str, Any], layers: dict[str, dict[str, Any]]) -> str:
    reason = problem["msg"].removeprefix("Value error, ")
    if not (path := problem["loc"]):
        return f"Wrong settings: {reason}."
    name = ".".join(map(str, path))
    origin = next((where for where in layers if _holds(layers[where], path)), "the settings")
    if problem["type"] != "extra_forbidden":
        return f"Wrong setting {name} in {origin}: {reason}."
    known = [*Settings.model_fields, *(f"input.{field}" for field in InputSettings.model_fields)]
    close = difflib.get_close_matches(name, known, n=1)
    cure = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(known)}."
    return f"Unknown setting {name} in {origin}. {cure}"


def _holds(layer: Any, path: tuple[str, ...]) -> bool:
    with suppress(KeyError):
        for name in path:
            layer = layer[name] if isinstance(layer, dict) else layer
        return True
    return False
