import os
import tempfile
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Each pytest worker has one core to itself. This must be set before NumPy is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", MPLBACKEND="agg")


def pytest_configure(config):
    """Name a sushi folder, empty if need be, so that no test tries the download."""
    sushi = SHARED / "data" / "sushi3-2016"
    if not sushi.is_dir():
        empty = tempfile.TemporaryDirectory()
        config.add_cleanup(empty.cleanup)
        sushi = empty.name
    os.environ.setdefault("RANKBOOK_SUSHI", str(sushi))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data that sits beside the checkout and may not be redistributed."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data sets (../shared/data) are not here")
    return SHARED
