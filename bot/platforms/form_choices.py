"""The menus that both platforms' forms for a digest offer: labels by value."""

from bot.commands.digest_options import MAX_SIZE
from bot.digests.plan import MOST_PAPERS
from bot.model.schedule import DAY_NAMES, Schedule

_MONTHLY = "monthly"

DAYS = {day[:3]: day.title() for day in DAY_NAMES} | {_MONTHLY: "Instead: monthly, on the 1st"}
COUNTS = {
    str(n): f"{n}, in a thread" if n > MAX_SIZE else str(n) for n in range(1, MOST_PAPERS + 1)
}


def chosen_days(schedule: Schedule) -> list[str]:
    return [_MONTHLY] if schedule.is_monthly else [DAY_NAMES[n][:3] for n in sorted(schedule.days)]


def as_labelled(given: dict[str, str]) -> dict[str, str]:
    """A filled-in form, with what the chosen labels imply."""
    implied = {"days": _MONTHLY} if _MONTHLY in given.get("days", "") else {}
    if given.get("count") in COUNTS and int(given["count"]) > MAX_SIZE:
        implied["layout"] = "thread"
    return given | implied
