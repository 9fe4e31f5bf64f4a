"""Fingerprints of the code and data that a user's functions reach.

They keep stored work from standing in for different work. The user's own modules count by
their code. Installed libraries and this package count by name, so an upgrade changes nothing.
"""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from . import _code, _script
from ._digests import file_digest
from ._reach import CODE, FILE, Reach

_START = "the first value of the global "


def fingerprint(**things: object) -> dict[str, str]:
    """Return a digest for each piece of code and data that these things reach.

    Each function, global, closure variable, argument and attribute has an entry of its own.
    Take one fingerprint before any work, and more straight after work, before the user can
    edit anything, so that `refuse_changes` can tell settings from counters and caches.
    `updated` merges them. Keep them when work is resumed, unless changes are allowed.

    Example:
        >>> fingerprint(rates={"cxpb": 0.5}) == fingerprint(rates={"cxpb": 0.6})
        False
    """
    return survey(**things).digests


def survey(**things: object) -> Reach:
    """Return a fingerprint's `digests` together with the objects that they stand for."""
    reach = Reach()
    for name, thing in things.items():
        reach.add(name, thing)
    reach.finish()
    return reach


def of_seeding() -> dict[str, str]:
    """Return an entry for each seed that the user's calling code gave to a global generator.

    A seed that is drawn from `random` cannot tell an edited script from one that has no seed.
    """
    seeds = _script.seeds()
    return fingerprint(**{f"the seed that you give to {name}": seeds[name] for name in seeds})


def of_starts(entries: Mapping[str, str]) -> dict[str, str]:
    """Return an entry for the statement that assigns each of the globals among these entries.

    It counts only for a global that the work changes, whose value therefore cannot count.
    """
    used = set(map(_global, entries)) - {""}
    return {_START + name: each for name, each in _script.assignments(used).items()}


def of_files(values: Iterable[object]) -> dict[str, str]:
    """Return an entry for each of these values that names a file."""
    entries = {}
    for name in {each for each in values if isinstance(each, str)}:
        with contextlib.suppress(OSError):
            if os.path.isfile(name):
                entries[FILE + name] = file_digest(name)
    return entries


def refuse_changes(
    what: str, saved: Sequence[Mapping[str, str]], current: Mapping[str, str]
) -> None:
    """Raise a ValueError that names what differs from every one of the saved fingerprints.

    Data on which the saved fingerprints disagree changed while the work ran, as a counter or
    a cache does, so it may have any value now. An entry that comes or goes shows as a change
    in whatever holds it.

    Args:
        what: The stored work, as in "the checkpoint run.npz".
        saved: Fingerprints from the course of that work. With none, anything is accepted.
        current: The fingerprint of the work that is about to go on.
    """
    if changed := changes(saved, current):
        raise refusal(what, changed)


def refusal(what: str, changed: Sequence[str]) -> ValueError:
    """Return the error that names what has changed since some work was stored."""
    more = f" (and {len(changed) - 3} more)" if len(changed) > 3 else ""
    return ValueError(
        f"{what} was made with other code or data. What changed: {'; '.join(changed[:3])}"
        f"{more}. Undo the change or start afresh elsewhere, or pass allow_changes=True "
        "to go on with the stored work anyway."
    )


def changes(saved: Sequence[Mapping[str, str]], current: Mapping[str, str]) -> list[str]:
    """Return the names of all that `refuse_changes` would refuse."""
    if not saved or current == saved[0]:
        return []
    last = saved[-1]
    moving = {_START + _global(name) for name in last if saved[0].get(name) != last[name]}
    counted = (name for name in current if name in moving or not name.startswith(_START))
    return [name for name in counted if _differs(name, saved, current[name])]


def updated(
    saved: Sequence[Mapping[str, str]], latest: Mapping[str, str]
) -> list[Mapping[str, str]]:
    """Return the first fingerprint and the latest, which still differ wherever any have."""
    if not saved:
        return [latest]
    first, last = saved[0], saved[-1]
    moved = {name: digest for name, digest in latest.items() if first.get(name) != digest}
    return [first, {**last, **moved}]


def is_among(entry: str, changed: Collection[str]) -> bool:
    """Return whether an entry, or the statement that first assigns it, is one of `changes`."""
    return entry in changed or _START + _global(entry) in changed


def _global(entry: str) -> str:
    match = re.match(r"the global (\w+)", entry)
    return match[1] if match else ""


def _differs(name: str, saved: Sequence[Mapping[str, str]], digest: str) -> bool:
    versions = {each.get(name) for each in saved}
    if name.startswith(CODE):
        known = [each for each in versions if each]
        return bool(known) and not any(_code.same_code(each, digest) for each in known)
    return len(versions) == 1 and not versions & {None, digest}
