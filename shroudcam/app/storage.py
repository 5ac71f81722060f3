"""Versioned TOML files that are read strictly, saved atomically and private to the user."""

import itertools
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import platformdirs
import tomlkit
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator, model_validator
from tomlkit.exceptions import TOMLKitError

from shroudcam.app.ticks import match_name, squeeze
from shroudcam.app.validation import explain_validation_error, translate_validation_errors, wrap_scalars
from shroudcam.values import ShroudcamError

_FORMAT = "format"
_PASTED_PATH = re.compile(r'"[A-Za-z]:\\[^\\]')  # as Explorer copies it; TOML reads escapes there
# Strings and comments are matched only so that their content is skipped.
_PASTED_TOKEN = re.compile(
    r""""{3}(?:\\.|[^\\])*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*"""
    r"|(?P<space>[\u00a0\u202f])|(?P<fence>^```\w*$)|[“”„](?P<quoted>[^“”\"\n]*)[“”\"]",
    re.DOTALL | re.MULTILINE,
)


class StoredFileError(ShroudcamError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause


class Table(BaseModel):
    """Keys may be typed in any letter case. An unknown one is an error, never a rule silently dropped."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        """Raises InvalidValueError."""
        with translate_validation_errors():
            super().__init__(**values)

    # Without this mark, pydantic validates through `__init__`, and drops the context that `changed` passes.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @field_validator("*", mode="before")
    @classmethod
    def _wrap_scalars(cls, value: Any, info: ValidationInfo) -> Any:
        return wrap_scalars(value, cls.model_fields[str(info.field_name)].annotation)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        matched = {match_name(key, cls.model_fields, "a setting"): value for key, value in values.items()}
        if len(matched) < len(values):
            raise ValueError("A setting is given twice, in different spellings.")
        return matched

    def changed(self, **values: Any) -> Self:
        """A copy with other values. Unlike `model_copy`, it checks them.

        Validators get the original as their context, so that they need not look its names up again.
        """
        return self.model_validate(dict(self) | values, context=self)


class Document(Table):
    """A whole file. On disk it ends with `[format]`, so that a file cut off at any point is noticed."""

    VERSION: ClassVar[int] = 1


def config_folder() -> Path:
    return Path(os.environ.get("SHROUDCAM_HOME") or platformdirs.user_config_path("shroudcam", False))


def read_document[D: Document](path: Path, kind: type[D]) -> D:
    return _validate(path, _parse(path), kind)


def read_or_defaults[D: Document](path: Path, kind: type[D]) -> D:
    """For a file that exists only once something has been saved."""
    return read_document(path, kind) if path.exists() else kind()


def write_document(path: Path, document: Document) -> None:
    """Rewrites only the values that changed, which keeps comments. Refuses to replace an unreadable file."""
    if path.exists():
        toml = _parse(path)
        # Twice, since one change can alter another value's meaning: a new model's class replaces an alias.
        for _ in range(2):
            stored = _validate(path, toml, type(document))
            ending = toml.pop(_spelling(toml, _FORMAT))
            _merge(toml, _dump_values(stored), _dump_values(document))
            toml[_FORMAT] = ending
    else:
        toml, ending = tomlkit.document(), tomlkit.table().add("version", document.VERSION)
        ending.comment("Keep this table last: it shows that the file is whole.")
        _merge(toml, {}, _dump_values(document))
        toml[_FORMAT] = ending
    with _reporting(path, "saved"):
        write_atomically(path, toml.as_string().encode())


def write_atomically(path: Path, content: bytes) -> None:
    path = path.resolve()  # a link into the user's dotfiles stays a link
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # readable by the owner alone
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def set_aside(path: Path) -> Path:
    """Renames a file that cannot be read, so that a fresh one can take its place."""
    names = (path.with_name(f"{path.name}.kept-{number}") for number in itertools.count(1))
    with _reporting(path, "renamed"):
        return path.rename(next(name for name in names if not name.exists()))


def erase(path: Path) -> None:
    """Through a link too, or what it held would stay behind."""
    with _reporting(path, "erased"):
        path.resolve().unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps out other processes that would change this file."""
    with _reporting(path, "saved"):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), mode=0o600):
            yield


def stamp_of(path: Path) -> object:
    """Differs whenever the file may have changed, and is None while there is no file."""
    try:
        facts = path.stat()
    except FileNotFoundError, NotADirectoryError:
        return None
    except OSError as error:
        return error.errno
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


@contextmanager
def _reporting(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoredFileError(path, f"It could not be {action} ({error.strerror}).") from error


def _parse(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text := _normalize_pasted_text(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise StoredFileError(path, f"It cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise StoredFileError(path, "It is not UTF-8 text. Save it again with that encoding.") from error
    except TOMLKitError as error:
        hint = " Put a Windows path in single quotes." if _PASTED_PATH.search(text) else ""
        raise StoredFileError(path, f"It is not valid TOML: {error}.{hint}") from error


def _normalize_pasted_text(text: str) -> str:
    """Replace no-break spaces, typographic quotes and Markdown fences outside strings and comments."""

    def replace_token(match: re.Match[str]) -> str:
        if match["quoted"] is not None:
            return f'"{match["quoted"]}"'
        return " " if match["space"] else "" if match["fence"] else match[0]

    return _PASTED_TOKEN.sub(replace_token, text)


def _validate[D: Document](path: Path, toml: tomlkit.TOMLDocument, kind: type[D]) -> D:
    values = toml.unwrap()
    ending = values.pop(_spelling(values, _FORMAT), None)
    version = ending.pop(_spelling(ending, "version"), None) if isinstance(ending, dict) else None
    if not str(version).isdecimal():
        raise StoredFileError(
            path,
            f"It may be cut off. A whole file ends with the lines [format] and version = {kind.VERSION}.",
        )
    if int(str(version)) > kind.VERSION:
        raise StoredFileError(path, f"A newer Shroudcam wrote it (format {version}). Update Shroudcam.")
    if ending:
        raise StoredFileError(path, f"{next(iter(ending))!r} is below [format]. Move it up to its own place.")
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise StoredFileError(path, explain_validation_error(error)) from error


def _dump_values(document: Document) -> dict[str, Any]:
    return document.model_dump(mode="json", exclude_none=True)


def _merge(table: MutableMapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    for key in before.keys() - after.keys():
        table.pop(_spelling(table, key), None)
    for key, value in after.items():
        if value == before.get(key):
            continue
        stored = table.get(_spelling(table, key))
        if isinstance(value, dict) and isinstance(stored, MutableMapping):
            _merge(stored, before[key], value)
        elif isinstance(stored, tomlkit.items.Array):
            _merge_array(stored, value)
        else:
            table[_spelling(table, key)] = value


def _merge_array(array: tomlkit.items.Array, after: list[Any]) -> None:
    # Item by item, since each line of a long list may carry a comment.
    expected = list(map(_normalize_item, after))
    for index in reversed(range(len(array))):
        if _normalize_item(array[index]) not in expected:
            del array[index]
    kept = list(map(_normalize_item, array))
    array.extend([item for item in after if _normalize_item(item) not in kept])


def _normalize_item(item: object) -> object:
    return squeeze(item) if isinstance(item, str) else item


def _spelling(table: Mapping[str, Any], key: str) -> str:
    return next((typed for typed in table if squeeze(typed) == squeeze(key)), key)
