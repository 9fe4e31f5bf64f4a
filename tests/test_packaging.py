"""The package as users install it, away from the checkout."""

import os
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support.processes import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_table1_runs_from_a_read_only_install(source, tmp_path):
    environment = {
        k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "NUMBA_CACHE_DIR")
    }

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", requirement)
        (requirement,) = tmp_path.glob("*.whl")
        assert "deap_coevo/py.typed" in zipfile.ZipFile(requirement).namelist()
    venv.create(tmp_path / "venv", with_pip=True)
    run(tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", requirement)

    # Files in the places of the cache folders, since root can write to any folder.
    (package,) = tmp_path.glob("venv/lib/*/site-packages/deap_coevo")
    for module in package.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(package / "__pycache__"))

    length = () if source == "wheel" else ("--generations", "5")
    assert "Done." in run(tmp_path / "venv/bin/deap-coevo", "table1", "--runs", "1", *length)
    assert len((tmp_path / "results/table1/runs.csv").read_text().splitlines()) == 13
