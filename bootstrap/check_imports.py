"""Check that the inference runtimes load. Run as a script, by the interpreter of a new environment.

Qt is not imported, because on Windows it would load its own MSVCP140.dll and mask a missing one.
"""

import importlib
import sys

WINDOWS_REMEDY = (
    "They need MSVCP140.dll from the Microsoft Visual C++ Redistributable (x64). Install that with "
    "`winget install Microsoft.VCRedist.2015+.x64`, then try again."
)


def check_imports() -> None:
    try:
        from shroudcam.models.sessions import import_onnxruntime

        import_onnxruntime()
        importlib.import_module("ai_edge_litert.interpreter")
    except (ImportError, OSError) as error:
        needs_dll = sys.platform == "win32" and not isinstance(error, ModuleNotFoundError)
        remedy = WINDOWS_REMEDY if needs_dll else f"Delete {sys.prefix}, then try again."
        sys.exit(f"Could not import ONNX Runtime and LiteRT ({error}). {remedy}")


if __name__ == "__main__":
    check_imports()
