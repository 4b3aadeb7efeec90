"""The time zone database's tables, and which country this machine is in by them."""

import os
import re
from functools import cache
from importlib.resources import files
from pathlib import Path


def local_region() -> str | None:
    """None for a zone such as UTC, which is no country's."""
    return zone_countries().get(local_zone())


@cache
def zone_countries() -> dict[str, str]:
    """The code of each zone's country."""
    return {zone: code for code, _position, zone, *_ in _rows("zone.tab")}


def local_zone() -> str:
    """Its name, such as "Europe/London"."""
    setting = Path(os.environ.get("TZ", "/etc/localtime").lstrip(":"))
    if setting.is_symlink():  # one step only: further links join zones of different countries
        setting = setting.readlink()
    zone = str(setting).rpartition("zoneinfo/")[2]
    return zone if zone in zone_countries() else _aliases().get(zone, zone)


def zone_positions() -> dict[str, tuple[float, float]]:
    """The latitude and longitude of the city that each zone is named after."""
    return {zone: _degrees(position) for _code, position, zone, *_ in _rows("zone.tab")}


def _degrees(position: str) -> tuple[float, float]:
    """From ISO 6709's +DDMM+DDDMM, where seconds may follow the minutes."""
    north, east = re.findall(r"[-+]\d+", position)
    return (
        int(north[:3]) + int(north[0] + north[3:5]) / 60,
        int(east[:4]) + int(east[0] + east[4:6]) / 60,
    )


@cache
def _aliases() -> dict[str, str]:
    return {row[2]: row[1] for row in _rows("tzdata.zi", " ") if row[0] == "L"}


def country_names() -> dict[str, str]:
    """In English, by their codes."""
    return {row[0]: row[1] for row in _rows("iso3166.tab")}


def _rows(name: str, between: str = "\t") -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / name).read_text(encoding="utf-8").splitlines()
    return [line.split(between) for line in lines if line and not line.startswith("#")]
