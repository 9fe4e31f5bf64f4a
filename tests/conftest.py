import random

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    report_multiple_bugs=False,
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _seed_globals():
    random.seed(0)
    np.random.seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
