"""The `[input]` table: what a flight file cannot say about itself."""

import io
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

LOCAL = "local"

# Lakes and outputs store these settings, to notice a change. So a setting that was added later is
# left out of dumps (`exclude_if`) until it is used.

Meaning = Literal[
    "airline",
    "flight_number",
    "tail",
    "origin",
    "destination",
    "flight_date",
    "year",
    "month",
    "day",
    "scheduled_departure",
    "actual_departure",
    "scheduled_arrival",
    "actual_arrival",
    "block_time",
    "departure_delay",
    "arrival_delay",
    "departure_lateness",
    "arrival_lateness",
    "status",
    "cancelled",
    "cancellation_code",
    "diverted",
    "duplicate",
    "marketing_number",
    "take_off",
    "landing",
    "elapsed_time",
    "taxi_out",
    "taxi_in",
    "brand",
    "filed_plan",
    "reported_carrier_minutes",
    "reported_weather_minutes",
    "reported_nas_minutes",
    "reported_security_minutes",
    "reported_late_aircraft_minutes",
]
DateOrder = Literal["day-first", "month-first"]
Status = Literal["arrived", "cancelled", "diverted", "unknown"]


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{name}" is no time zone; write one like "Asia/Shanghai"') from None
    return name


Code = Annotated[str, Field(min_length=1), AfterValidator(lambda code: code.strip().upper())]


class ExtraAirport(BaseModel):
    """An airport that the built-in list lacks or has wrong. What is left out stays as listed."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    code: Code | None = Field(default=None, description="The code to use in place of the file's.")
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    name: str | None = None
    city: str | None = Field(default=None, exclude_if=lambda city: city is None)
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)


class InputSettings(BaseModel):
    """How to read flight files. The known layouts need none of this."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: dict[Meaning, str] = Field(default={}, description="The file's name for each column.")
    time_zone: str | None = Field(
        default=None, description='Of times with no offset: a zone, or "local" to each airport.'
    )
    ignore_offsets: bool = Field(
        default=False,
        exclude_if=lambda ignored: not ignored,
        description="Whether offsets such as +00:00 are false, so that time_zone holds.",
    )
    filed_plan: bool | None = Field(
        default=None,
        exclude_if=lambda filed: filed is None,
        description="Whether the scheduled times are a last filed flight plan, and no timetable.",
    )
    date_order: DateOrder | None = Field(default=None, description="Of dates such as 03/04/2022.")
    encoding: str = Field(default="utf-8", description="Of text files.")
    statuses: dict[str, Status] = Field(
        default={}, description="What the status column's words mean."
    )
    airports: dict[Code, ExtraAirport] = Field(default={}, description="By the code in the file.")

    @field_validator("time_zone")
    @classmethod
    def _zone_or_local(cls, name: str | None) -> str | None:
        return name if name is None or name == LOCAL else _known_zone(name)

    @field_validator("encoding")
    @classmethod
    def _text_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError(f'"{name}" is no text encoding; write one like "gbk"') from None
        return name
