"""Finding every wrong setting, where a start stops at the first."""

import os
from pathlib import Path

from bot.model.errors import SettingsError
from bot.model.findings import Finding
from bot.settings import Settings, load_settings, unknown_variables, variable

_SUBJECT = "Settings"


def check_settings() -> tuple[Settings, set[str], list[Finding]]:
    """The settings that are right, the fields of those that are not, and what to say."""
    fields = {variable(field): field for field in Settings.model_fields}
    try:
        unknown = unknown_variables(likeness=0.7)
    except SettingsError as error:
        return Settings(), set(fields.values()), [Finding("FAIL", _SUBJECT, str(error))]
    findings = [Finding("warn", _SUBJECT, _ignored(*pair)) for pair in unknown.items()]
    wrong: set[str] = set()
    while True:
        try:
            settings = load_settings(dict.fromkeys(wrong, ""))
            break
        except SettingsError as error:
            findings.append(Finding("FAIL", _SUBJECT, str(error)))
            named = str(error).partition(" ")[0]  # Each sentence starts with its variable.
            wrong |= {named} if named in fields.keys() - wrong else fields.keys()
    if settings.secrets and _is_readable_by_all(Path(".env")):
        findings.append(Finding("warn", _SUBJECT, "Other users can read .env; chmod 600 .env."))
    findings = findings or [Finding("ok", _SUBJECT, "All are valid.")]
    return settings, {fields[name] for name in wrong}, findings


def _ignored(name: str, meant: str) -> str:
    remedy = f"did you mean {meant}?" if meant else "remove it."
    return f"{name} is not a setting and is ignored; {remedy}"


def _is_readable_by_all(file: Path) -> bool:
    return os.name == "posix" and file.is_file() and bool(file.stat().st_mode & 0o004)
