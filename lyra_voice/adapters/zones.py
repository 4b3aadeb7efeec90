"""The time zone database's tables, and which country this machine is in by them."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path


def local_region() -> str | None:
    """None for a zone such as UTC, which is no country's."""
    setting = Path(os.environ.get("TZ", "/etc/localtime").lstrip(":"))
    if setting.is_symlink():  # one step only: further links join zones of different countries
        setting = setting.readlink()
    return _region_of(str(setting).rpartition("zoneinfo/")[2])


@cache
def _region_of(zone: str) -> str | None:
    regions = zone_countries()
    aliases = {row[2]: row[1] for row in _rows("tzdata.zi", " ") if row[0] == "L"}
    return regions.get(zone) or regions.get(aliases.get(zone, ""))


def zone_countries() -> dict[str, str]:
    """The code of each zone's country."""
    return {zone: code for code, _position, zone, *_ in _rows("zone.tab")}


def country_names() -> dict[str, str]:
    """In English, by their codes."""
    return {row[0]: row[1] for row in _rows("iso3166.tab")}


def _rows(name: str, between: str = "\t") -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / name).read_text(encoding="utf-8").splitlines()
    return [line.split(between) for line in lines if line and not line.startswith("#")]
