"""A worker that SCOOP ends at exit leaves no warning about its helper's locks."""

import pytest

from tests.support.processes import started

SCRIPT = """
import os, signal, sys
from deap_coevo._support.workers import Workers, on_scoop
if sys.argv[1] == "quietly":
    on_scoop._clean_up_quietly()
workers = Workers(abs, 2)
list(workers.run(iter([1])))
os.kill(os.getpid(), signal.SIGTERM)
"""


@pytest.mark.parametrize("how", ["quietly", "as loky would"])
def test_a_terminated_worker_warns_of_no_leak(how):
    with started("-c", SCRIPT, how) as process:
        output, _ = process.communicate(timeout=60)
    assert ("leaked semlock" in output) == (how != "quietly"), output
