"""One control for both thresholds."""

from shroudcam.app.profile import Thresholds

LEVELS = ("Lowest", "Lower", "Standard", "Higher", "Highest")
_STANDARD = LEVELS.index("Standard")
_ODDS_PER_STEP = 1.8


def thresholds_at(level: int) -> Thresholds | None:
    """The standard level stores nothing, and so follows the measured defaults."""
    if level == _STANDARD:
        return None

    def shifted(score: float) -> float:
        odds = score / (1 - score) * _ODDS_PER_STEP ** (_STANDARD - level)
        return round(odds / (1 + odds), 2)

    return Thresholds(basic=shifted(Thresholds().basic), optimal=shifted(Thresholds().optimal))


def level_of(thresholds: Thresholds | None) -> int:
    """The nearest one, for thresholds that were typed into the file."""
    optimal = (thresholds or Thresholds()).optimal
    return min(
        range(len(LEVELS)), key=lambda level: abs((thresholds_at(level) or Thresholds()).optimal - optimal)
    )
