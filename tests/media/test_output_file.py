import pytest

from shroudcam.media.output_file import atomic_output
from shroudcam.media.ports import SinkError


def write(path, **options):
    with atomic_output(path, **options) as partial:
        partial.write_text("new")


def test_the_name_appears_only_at_the_end(tmp_path):
    with atomic_output(tmp_path / "out") as partial:
        partial.write_text("new")
        assert not (tmp_path / "out").exists()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "new")]


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(SinkError, match="--force"):
        write(path)
    assert path.read_text() == "old"
    write(path, overwrite=True)
    assert path.read_text() == "new"


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(SinkError, match="exists"), atomic_output(tmp_path / "out"):
        (tmp_path / "out").write_text("theirs")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


def test_the_input_is_never_replaced_under_any_name(tmp_path):
    (source := tmp_path / "in").write_text("old")
    (tmp_path / "alias").hardlink_to(source)
    for name in ("in", "alias"):
        with pytest.raises(SinkError, match="is the input"):
            write(tmp_path / name, source=source, overwrite=True)


@pytest.mark.parametrize(("name", "cause"), [("nowhere/out", "no folder"), (".", "not a file")])
def test_impossible_places(tmp_path, name, cause):
    with pytest.raises(SinkError, match=cause):
        write(tmp_path / name, overwrite=True)
