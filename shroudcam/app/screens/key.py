"""The secret that signs safe tags, and the code that carries it to another computer."""

import base64
import binascii
import hashlib
import secrets
import textwrap
from pathlib import Path

from pydantic import Field, field_validator

from shroudcam.app.storage import Document, config_folder, read_document, set_aside, write_document
from shroudcam.app.ticks import squeeze
from shroudcam.values import ShroudcamError

_KEY_BYTES, _CHECK_BYTES = 16, 4
_LOOK_ALIKES = str.maketrans("018", "OIB")  # base 32 has none of these digits


class PairingError(ShroudcamError, ValueError):
    """Also a ValueError, so that pydantic reports it with the file that held the code."""


class _KeyFile(Document):
    code: str = Field(repr=False)

    @field_validator("code")
    @classmethod
    def _check(cls, code: str) -> str:
        return pairing_code(_decode(code))


def key_path() -> Path:
    return config_folder() / "tag-key.toml"


def load_key() -> bytes | None:
    return _decode(read_document(key_path(), _KeyFile).code) if key_path().exists() else None


def own_key() -> bytes:
    """Made on first need."""
    return load_key() or renew_key()


def renew_key() -> bytes:
    return join(pairing_code(secrets.token_bytes(_KEY_BYTES)))


def join(code: str) -> bytes:
    """Use another computer's key from now on."""
    key = _decode(code)
    try:
        load_key()
    except ShroudcamError:
        set_aside(key_path())
    write_document(key_path(), _KeyFile(code=code))
    return key


def pairing_code(key: bytes) -> str:
    return "-".join(textwrap.wrap(base64.b32encode(key + _checksum(key)).decode(), 4))


def _decode(code: str) -> bytes:
    try:
        whole = base64.b32decode(squeeze(code).lstrip("\ufeff").upper().translate(_LOOK_ALIKES))
    except binascii.Error, ValueError:
        whole = b""
    key = whole[:_KEY_BYTES]
    if whole[_KEY_BYTES:] != _checksum(key):
        raise PairingError(
            "That pairing code is mistyped or cut short. It has eight groups of four characters, "
            "and `shroudcam tag pair` shows it on the other computer."
        )
    return key


def _checksum(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()[:_CHECK_BYTES]
