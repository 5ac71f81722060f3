"""The names of a model's own classes, and the file in which a user lists them."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.errors import ModelError

UNUSED = "-"  # stands for an output that is no class

# Rules know COCO's spellings alone, and would never fire on Pascal VOC's or Darknet's.
COCO_SYNONYMS = {"aeroplane": "airplane", "motorbike": "motorcycle", "sofa": "couch", "tvmonitor": "tv"}
_COCO_SPELLINGS = {label.replace(" ", ""): label for label in COCO_LABELS} | COCO_SYNONYMS
# A space or a hyphen is no `delimiter`, since it also follows the number in "1 euro" and "3-way plug".
_NUMBERED_NAME = re.compile(
    r"(?P<index>\d+)(?: *(?P<delimiter>[:),=\t]|\.(?!\d))| +- |[ -])\s*(?P<name>\S.*)"
)


def plain_name(name: str) -> str:
    """In lower case, and without the commas that separate names on the command line."""
    words = re.sub(r"[\s_,]+", " ", unicodedata.normalize("NFC", name).lower()).strip()
    return _COCO_SPELLINGS.get(re.sub(r"[ /-]", "", words), words or UNUSED)


def strip_class_index(name: str) -> str:
    """Return "0: badge" as "badge", and a name without a leading index unchanged."""
    match = _NUMBERED_NAME.fullmatch(name.strip())
    return match["name"] if match else name


def labels_among(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name != UNUSED))


def names_file(model: Path) -> Path:
    return model.with_suffix(".classes.txt")


def typed_names(model: Path) -> tuple[str, ...] | None:
    """One name for each of the model's classes in order, if the user has listed them."""
    path = names_file(model)
    try:
        content = path.read_bytes()
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell writes
        lines = content.decode("utf-16" if is_utf16 else "utf-8-sig").splitlines()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise ModelError(f"{path} is not UTF-8 text. Save it again with that encoding.") from error
    names = tuple(map(plain_name, _remove_numbering([line.strip() for line in lines if line.strip()])))
    if not labels_among(names):
        raise ModelError(f"{path} names no class. List the classes of {model.name} in it, one a line.")
    return names


def _remove_numbering(lines: list[str]) -> list[str]:
    """Return the names of a numbered list in the order of their indices, and any other list unchanged."""
    named_lines = [line for line in lines if line != UNUSED]
    matches = [match for line in named_lines if (match := _NUMBERED_NAME.fullmatch(line))]
    if not matches or len(matches) < len(named_lines):
        return lines
    matches.sort(key=lambda match: int(match["index"]))
    indices, names = [int(match["index"]) for match in matches], [match["name"] for match in matches]
    if not all(match["delimiter"] for match in matches):
        is_counting = indices[0] <= 1 and indices == list(range(indices[0], indices[0] + len(indices)))
        labels = [name for name in names if name != UNUSED]
        is_quantity = indices[0] > 0 and len(set(labels)) < len(labels)  # "1 euro", "2 euro"
        if not is_counting or is_quantity:
            return lines
    return [line if line == UNUSED else names.pop(0) for line in lines]
