import pytest

from shroudcam.models.class_names import labels_among, names_file, plain_name, typed_names
from shroudcam.models.errors import ModelError


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" Pill_Bottle ", "pill bottle"),
        ("CellPhone", "cell phone"),
        ("cell-phone", "cell phone"),
        ("TV/Monitor", "tv"),
        ("Sofa", "couch"),
        ("T-Shirt", "t-shirt"),
        ("Schlu\u0308ssel, alt", "schlüssel alt"),
    ],
)
def test_names_are_spelled_as_rules_spell_them(typed, name):
    assert plain_name(typed) == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_list_reads_the_same_from_any_editor(tmp_path, encoding, newline):
    text = newline.join(["Badge", " - ", "Schlüssel ", "", "badge", ""])
    (tmp_path / "my.model.classes.txt").write_bytes(text.encode(encoding))
    names = typed_names(tmp_path / "my.model.onnx")
    assert names == ("badge", "-", "schlüssel", "badge")
    assert labels_among(names) == ("badge", "schlüssel")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "names no class"), (b"-\n", "names no class"), (b"cl\xe9", "not UTF-8")]
)
def test_a_useless_list_is_an_error(tmp_path, content, cause):
    assert typed_names(tmp_path / "model.pth") is None
    names_file(tmp_path / "model.pth").write_bytes(content)
    with pytest.raises(ModelError, match=rf"model\.classes\.txt.*{cause}"):
        typed_names(tmp_path / "model.pth")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (f"{start}{separator}Badge\n{start + 1}{separator}sofa\n-", ("badge", "couch", "-"))
            for separator in (" ", ": ", ":", ". ", ") ", ",", "\t", " - ", " = ")
            for start in (0, 1)
        ),
        ("0 -\n1 badge\n2 -", ("-", "badge", "-")),
        ("1: cup\n0: badge", ("badge", "cup")),
        ("1: badge\n-\n3: cup", ("badge", "-", "cup")),
        ("0: 2 euro\n1: 3-way plug", ("2 euro", "3-way plug")),
        ("1 euro\n2 euro", ("1 euro", "2 euro")),
        ("10 dollars\n20 pounds", ("10 dollars", "20 pounds")),
        ("0.5 l bottle\n1.5 l bottle", ("0.5 l bottle", "1.5 l bottle")),
        ("1 euro\nbadge", ("1 euro", "badge")),
        ("0\n1", ("0", "1")),
    ],
)
def test_typed_names_drops_line_numbers_and_keeps_numbers_in_names(tmp_path, text, expected):
    names_file(tmp_path / "model.onnx").write_text(text)
    assert typed_names(tmp_path / "model.onnx") == expected
