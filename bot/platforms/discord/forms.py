"""The forms that a bare ``/subscribe`` and ``/related`` open, and the one for a key."""

from collections.abc import Iterator
from typing import Any

import discord
from discord import ui

from bot.commands.arguments import MAX_QUERY
from bot.commands.forms import LONGEST_TOPICS, DigestForm, as_options, opened_with, parts_of_draft
from bot.model.zones import zone_label
from bot.platforms import key_entry
from bot.platforms.discord.components import BUTTON_PREFIX
from bot.platforms.form_choices import COUNTS, DAYS, as_labelled, chosen_days

_LONGEST_FIELD = 4000


def digest_modal(form: DigestForm, in_channel: bool) -> ui.Modal:
    """Discord allows five fields. A name, categories and the layout are options of the command."""
    schedule = form.schedule
    targets = ({"channel": "This channel"} if in_channel else {}) | {"me": "Me, by direct message"}
    when = f"{schedule.at:%H:%M} {zone_label(schedule.zone)}"
    return _modal(
        "Paper digest",
        f"subscribe {opened_with(form)}",
        ("Send it to", "", _select("to", targets, [form.to])),
        ("Topics", "Separated by commas", _text("topics", form.topics, LONGEST_TOPICS, False)),
        ("Time and time zone", "Such as 9am Europe/Berlin", _text("time", when, 80, True)),
        ("Days", "", _select("days", DAYS, chosen_days(schedule), len(DAYS))),
        ("Papers", "", _select("count", COUNTS, [str(form.size)])),
    )


def draft_modal() -> ui.Modal:
    fields = [
        (label, "", _text(name, "", most, is_first, discord.TextStyle.paragraph))
        for name, label, most, is_first in parts_of_draft(_LONGEST_FIELD)
    ]
    return _modal("Related work", "related", *fields)


def key_modal(action: str) -> ui.Modal:
    field = _text("key", "", key_entry.LONGEST, True)
    return _modal(key_entry.TITLE, action, (key_entry.LABEL, key_entry.HINT, field))


def entered_key(data: Any) -> str:
    return dict(_values(data["components"]))["key"]


def submitted(data: Any) -> tuple[str, dict[str, str]]:
    """The command that a filled-in form stands for, and its options."""
    name, _, opened = data["custom_id"].removeprefix(BUTTON_PREFIX).partition(" ")
    given = dict(_values(data["components"]))
    if name == "related":
        return name, {"text": " ".join(given.values())[:MAX_QUERY]}
    return name, as_options(as_labelled(given), opened)


def _values(components: list[Any]) -> Iterator[tuple[str, str]]:
    for label in components:
        field = label["component"]
        yield field["custom_id"], (field.get("value") or ",".join(field.get("values", ()))).strip()


def _modal(title: str, name: str, *fields: tuple[str, str, ui.Item[Any]]) -> ui.Modal:
    modal = ui.Modal(title=title, custom_id=BUTTON_PREFIX + name)
    for label, hint, field in fields:
        modal.add_item(ui.Label(text=label, description=hint or None, component=field))
    modal.stop()  # It is handled by its id alone, also after a restart.
    return modal


def _text(
    name: str,
    value: str,
    most: int,
    required: bool,
    style: discord.TextStyle = discord.TextStyle.short,
) -> ui.TextInput[Any]:
    return ui.TextInput(
        custom_id=name, default=value or None, max_length=most, required=required, style=style
    )


def _select(name: str, labels: dict[str, str], chosen: list[str], most: int = 1) -> ui.Select[Any]:
    options = [
        discord.SelectOption(label=label, value=value, default=value in chosen)
        for value, label in labels.items()
    ]
    return ui.Select(custom_id=name, options=options, max_values=most)
