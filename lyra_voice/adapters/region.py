"""Which country this machine is in, going by its time zone."""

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
    regions = {row[2]: row[0] for row in _rows("zone.tab")}
    aliases = {row[2]: row[1] for row in _rows("tzdata.zi") if row[0] == "L"}
    return regions.get(zone) or regions.get(aliases.get(zone, ""))


def _rows(name: str) -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / name).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]
