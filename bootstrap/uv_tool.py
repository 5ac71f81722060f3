"""Find uv or install it privately, and give it the package index settings that the user gave pip."""

import ast
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from bootstrap.commands import parse_version, read_output, require, say
from bootstrap.system import is_root, update_package_lists

MIN_UV_VERSION = "0.14"
UV_FILENAME = "uv.exe" if os.name == "nt" else "uv"

# uv reads neither pip's variables nor pip.conf.
UV_VARIABLES_BY_PIP_OPTION = {
    "index-url": "UV_INDEX_URL",  # ranks below the user's own UV_DEFAULT_INDEX
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}


def find_uv(private_directory: Path) -> str:
    """Return a uv of at least MIN_UV_VERSION: the one on PATH, or else one in `private_directory`."""
    private_uv = private_directory / UV_FILENAME
    for candidate in filter(None, [shutil.which("uv"), str(private_uv)]):
        if parse_version(read_output([candidate, "--version"])) >= parse_version(MIN_UV_VERSION):
            return candidate
    say(f"Installing uv in {private_directory}")
    with tempfile.TemporaryDirectory() as temporary_directory:
        wheel = download_uv_wheel(Path(temporary_directory))
        with zipfile.ZipFile(str(wheel)) as archive:
            member = next(name for name in archive.namelist() if name.endswith(f"/scripts/{UV_FILENAME}"))
            private_directory.mkdir(exist_ok=True)
            private_uv.write_bytes(archive.read(member))
    private_uv.chmod(0o755)
    return str(private_uv)


def download_uv_wheel(output_directory: Path) -> Path:
    """Download with pip, which knows the user's index, credentials and certificates."""
    download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(output_directory)]
    variables = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    # The pip of an old Python knows neither the platform tags of uv's wheels nor --ignore-requires-python.
    newest_pip = "pip<22" if sys.version_info[:2] == (3, 6) else "pip"  # a mirror may omit Requires-Python
    require([*find_pip(output_directory / "bootstrap"), *download, newest_pip], variables)
    pip = [sys.executable, str(next(output_directory.glob("pip-*.whl")) / "pip")]
    require([*pip, *download, "--ignore-requires-python", f"uv>={MIN_UV_VERSION}"], variables)
    return next(output_directory.glob("uv-*.whl"))


def find_pip(temporary_directory: Path) -> "list[str]":
    """Return a command that runs pip. Nothing is installed outside `temporary_directory`."""
    if read_output([sys.executable, "-m", "pip", "--version"]):
        return [sys.executable, "-m", "pip"]
    temporary_directory.mkdir()
    venv = temporary_directory / "venv"
    if read_output([sys.executable, "-m", "venv", str(venv)]) is not None:  # it runs ensurepip
        return [str(venv / ("Scripts" if os.name == "nt" else "bin") / "python"), "-m", "pip"]
    if not shutil.which("apt-get"):
        sys.exit(f"{sys.executable} has neither pip nor ensurepip. Install pip or uv, then try again.")
    # Debian and Ubuntu package pip and ensurepip separately. Downloading a package needs no root.
    if is_root():
        update_package_lists()
    require(["apt-get", "download", "python3-pip-whl"], cwd=str(temporary_directory))
    require(["dpkg-deb", "--extract", str(next(temporary_directory.glob("*.deb"))), str(temporary_directory)])
    return [sys.executable, str(next(temporary_directory.glob("usr/share/python-wheels/pip-*.whl")) / "pip")]


def build_uv_variables() -> "dict[str, str]":
    """Return the environment for uv. A variable that the user has set wins over pip's setting."""
    options = read_pip_options()
    variables = {name: options[key] for key, name in UV_VARIABLES_BY_PIP_OPTION.items() if options[key]}
    if options["extra-index-url"]:
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # as pip: the newest version on any index
    # pip skips a missing directory, but uv fails on it.
    links = [link for link in options["find-links"].split() if "://" in link or Path(link).exists()]
    if links:
        variables["UV_FIND_LINKS"] = ",".join(links)
    if options["no-index"].lower() in ("1", "on", "true", "yes"):
        variables["UV_OFFLINE"] = "1"
    variables["UV_TLS_CA_STORE"] = "system,bundled"  # as pip
    return {**variables, **os.environ}


def read_pip_options() -> "dict[str, str]":
    """Return pip's options from its configuration files, if this Python has pip, and from PIP_* variables."""
    listing = read_output([sys.executable, "-m", "pip", "config", "list"]) or ""
    entries = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    options = {}
    for key in [*UV_VARIABLES_BY_PIP_OPTION, "find-links", "no-index"]:
        configured = entries.get(f"install.{key}") or entries.get(f"global.{key}") or "''"
        value = os.environ.get(f"PIP_{key.upper().replace('-', '_')}") or ast.literal_eval(configured)
        options[key] = " ".join(value.strip().splitlines())
    return options
