"""Nothing changes that was not named, and undo restores exactly."""

import pytest

from tests.support.model_home import Run


@pytest.mark.parametrize("seed", range(2))
def test_what_is_kept_follows_a_plain_model(tmp_path, seed):
    counts = Run(seed, tmp_path).go(80)
    assert min(counts[what] for what in ("requests", "corrections", "undos", "restarts")) > 1
