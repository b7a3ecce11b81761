"""Members' keys as they are stored. The secret is in neither the database nor a backup."""

import base64
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken

from bot.catalogue.zotero.problems import Problem
from bot.model.errors import SettingsError
from bot.settings import Settings


class KeyCipher:
    """Uses PAPEROWL_SECRET, or else a file in the data folder that is made on first use."""

    def __init__(self, settings: Settings) -> None:
        self._secret = settings.secret.encode()
        self.file = settings.home / "secret"
        self._fernet = lru_cache(4)(_fernet)

    def encrypt(self, key: str) -> str:
        if not key:
            return ""
        secret = self._secret or self._read() or self._make()
        return self._fernet(secret).encrypt(key.encode()).decode()

    def decrypt(self, encrypted: str) -> str:
        """The file still opens what was stored before PAPEROWL_SECRET was set."""
        if not encrypted:
            return ""
        for secret in filter(None, (self._secret, self._read())):
            with suppress(InvalidToken):
                return self._fernet(secret).decrypt(encrypted).decode()
        raise Problem("unreadable key")

    def _read(self) -> bytes:
        try:
            return self.file.read_bytes().strip()
        except OSError:
            return b""

    def _make(self) -> bytes:
        """The file appears whole and for its owner alone. Of two processes, the first's stands."""
        with suppress(OSError), tempfile.NamedTemporaryFile(dir=self.file.parent) as draft:
            draft.write(f"{secrets.token_urlsafe(32)}\n".encode())
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, self.file)
        if secret := self._read():
            return secret
        raise SettingsError(
            "I can't keep a key safely, because the file “secret” in my data folder is empty or "
            "cannot be written; whoever runs me can mend that, or set PAPEROWL_SECRET."
        )


def _fernet(secret: bytes) -> Fernet:
    """scrypt, since PAPEROWL_SECRET may be a passphrase."""
    derived = hashlib.scrypt(secret, salt=b"paperowl keys", n=2**14, r=8, p=1, dklen=32)
    return Fernet(base64.urlsafe_b64encode(derived))
