"""save, unsave and read: changes to a reading list."""

from bot.commands.request import Command

COMMANDS: tuple[Command, ...] = ()
