"""Tells whether SCOOP's launcher is in charge, without importing SCOOP."""

import sys


def under_scoop() -> bool:
    """Return whether SCOOP's launcher started this process."""
    return bool(getattr(sys.modules.get("scoop"), "IS_RUNNING", False))


def in_scoop_script() -> bool:
    """Return whether this is the script that SCOOP launched, and not one of its tasks."""
    current = getattr(sys.modules.get("scoop._control"), "current", None)
    return under_scoop() and current is not None and current.parentId == (-1, 0)


def stop_scoop_heartbeat() -> None:
    """Silence SCOOP's own heartbeat, whose thread writes to a socket without a lock."""
    if under_scoop():
        sys.modules["scoop"].TIME_BETWEEN_STATUS_REPORTS = 1e6  # type: ignore[attr-defined]
