"""Three hosts in network namespaces, joined by a bridge that touches no real network.

`python -m tests.support.hosts FOLDER VICTIM COMMAND...` must itself run in new namespaces, as
`on_three_hosts` arranges. The command runs on the first host. The other two see an empty disk
in place of FOLDER/home, and all three have a temporary folder of their own.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.processes import ROOT

ADDRESSES = ("10.77.0.1", "10.77.0.2", "10.77.0.3")
# When the first process of a PID namespace ends, all the others do.
UNSHARE = (
    "unshare",
    "--mount",
    "--net",
    "--uts",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
)
# Stands in for ssh: it skips the options, and runs the last argument on the host before it.
SHELL = """#!/bin/sh
while [ $# -gt 2 ]; do shift; done
exec ip netns exec "$1" sh -c "mount -t tmpfs none {home} && mount -t tmpfs none $TMPDIR && $2"
"""


def on_three_hosts(folder, *command, victim=None):
    """Return a Python command's output. The victim is cut off and killed in mid-task."""
    if not (shutil.which("ip") and shutil.which("unshare")):
        pytest.skip("needs iproute2 and util-linux")
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make namespaces")
    arguments = [sys.executable, "-m", __name__, folder, victim or "", *command]
    done = subprocess.run(
        [*UNSHARE, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT), "MPLBACKEND": "Agg"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def _ip(command):
    return subprocess.check_output(["ip", *command.split()], text=True)


def _build(folder):
    subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)  # For the hosts' names.
    socket.sethostname("origin")  # SCOOP takes the host that has this name for the local one.
    (folder / "hosts").write_text(f"127.0.0.1 localhost\n{ADDRESSES[0]} origin\n")
    subprocess.run(["mount", "--bind", folder / "hosts", "/etc/hosts"], check=True)
    _ip("link add name switch up type bridge")
    for number, address in enumerate(ADDRESSES):
        _ip(f"netns add {address}")
        _ip(f"link add name port{number} type veth peer name eth0 netns {address}")
        _ip(f"link set dev port{number} master switch up")
        _ip(f"-n {address} address add {address}/24 dev eth0")
        _ip(f"-n {address} link set dev eth0 up")
        _ip(f"-n {address} link set dev lo up")
    for name in ("home", "scratch"):
        (folder / name).mkdir()
    (folder / "ssh").write_text(SHELL.format(home=folder / "home"))
    (folder / "ssh").chmod(0o755)


def _is_busy(address):
    """Return whether a host has been given a trial, for which it starts a helper process."""
    for process in _ip(f"netns pids {address}").split():
        with contextlib.suppress(OSError):
            if b"popen_loky" in Path(f"/proc/{process}/cmdline").read_bytes():
                return True
    return False


def _main(folder, victim, *command):
    assert os.getpid() == 1, "this must run in namespaces of its own"
    _build(folder := Path(folder))
    os.environ["TMPDIR"] = str(folder / "scratch")
    origin = subprocess.Popen(["ip", "netns", "exec", ADDRESSES[0], sys.executable, *command])
    waiting = set(ADDRESSES[1:])
    while origin.poll() is None:
        for address in [each for each in waiting if _is_busy(each)]:
            waiting.remove(address)
            print(f"\n{address} took part", flush=True)
            if address == victim:
                _ip(f"link set dev port{ADDRESSES.index(victim)} down")
                for process in _ip(f"netns pids {victim}").split():
                    os.kill(int(process), signal.SIGKILL)
                print(f"{address} was killed", flush=True)
        time.sleep(0.1)
    sys.exit(origin.returncode)


if __name__ == "__main__":
    _main(*sys.argv[1:])
