import pytest

from shroudcam.media.formats import Kind, kind_of


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("IMG_1.HEIC", Kind.PHOTO),
        ("a.mp4.JpEg", Kind.PHOTO),
        ("loop.gif", Kind.PHOTO),
        ("我的 clip.MOV", Kind.VIDEO),
        ("list.m3u8", None),
        ("mp4", None),
    ],
)
def test_kind_of(name, kind):
    assert kind_of(name) is kind
