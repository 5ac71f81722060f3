import re


def test_every_promise_names_a_test_that_exists(pytestconfig):
    root = pytestconfig.rootpath
    named = set(re.findall(r"`(test_\w+)`", (root / "docs" / "privacy.md").read_text("utf-8")))
    sources = "".join(path.read_text("utf-8") for path in (root / "tests").rglob("test_*.py"))
    assert named and named - set(re.findall(r"def (test_\w+)", sources)) == set()
