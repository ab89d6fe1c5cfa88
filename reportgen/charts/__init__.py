"""Results to pictures: one chart a module, in one shared style. No statistics happen here."""

import contextlib
import os
import sys


def _import_matplotlib() -> None:
    """Its import fails if MPLBACKEND names a backend that is not installed.

    That is so for any program started from a notebook, outside the notebook's environment. Charts
    need no backend, so the setting is put aside for the import, and then honoured if it can be.
    """
    if "matplotlib" in sys.modules or not (backend := os.environ.get("MPLBACKEND")):
        return
    del os.environ["MPLBACKEND"]
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with contextlib.suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


_import_matplotlib()
