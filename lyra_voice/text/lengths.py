"""Lengths of time whose unit was left unsaid."""


def length_like(number: float, earlier: int) -> int:
    """The seconds that a bare number means. After "an hour", "two" is hours and "ten" minutes."""
    hours, rest = divmod(abs(earlier), 3600)
    if hours and not rest and number <= max(2 * hours, 3):
        return round(number * 3600)
    in_seconds = abs(earlier) < 60 or (60 < abs(earlier) < 120 and number >= 15)
    return round(number if in_seconds else number * 60)
