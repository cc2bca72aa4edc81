"""Numbers keep their value, whatever type they come in."""

import numpy as np
import pytest

from cutcard.quantities import MAX_SEED, whole


@pytest.mark.parametrize("kind", [int, str, np.int64, np.uint64])
@pytest.mark.parametrize("seed", [2**62 + 12345, MAX_SEED])
def test_a_large_seed_keeps_every_digit(kind, seed):
    assert whole("seed", kind(seed), 0, MAX_SEED) == seed
