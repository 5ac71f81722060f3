"""Write profiles as a user would type them."""


def write_profile(directory, text):
    path = directory / "typed.toml"
    path.write_text(f"{text}\n\n[format]\nversion = 1\n", encoding="utf-8")
    return str(path)
