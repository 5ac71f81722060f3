"""The `shroudcam` command."""

import sys

from shroudcam.app.cli.main import build_cli
from shroudcam.app.cli.termination import install_signal_handlers


def main() -> None:
    _forbid_core_dumps()
    install_signal_handlers()
    try:
        build_cli(_open_window, _show_tag)(prog_name="shroudcam")
    except Exception as error:
        from shroudcam.values import ShroudcamError  # brings NumPy, which `--help` can do without

        if not isinstance(error, ShroudcamError):
            raise
        sys.exit(f"Error: {error}")


def _forbid_core_dumps() -> None:
    """A crash in a driver or a runtime would put unfiltered frames on the disk."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def _open_window() -> int:
    from shroudcam.ui.launch import run_window

    return run_window()


def _show_tag() -> int:
    from shroudcam.ui.launch import run_tag

    return run_tag()


if __name__ == "__main__":
    main()
