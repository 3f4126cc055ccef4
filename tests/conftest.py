import os
import tempfile
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Each pytest worker has one core to itself. This must be set before NumPy is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", MPLBACKEND="agg")


def pytest_configure(config):
    """Name the folders of real data, or an empty one, so that no test or notebook tries a download."""
    empty = tempfile.TemporaryDirectory()
    config.add_cleanup(empty.cleanup)
    for variable, names in {"RANKBOOK_SUSHI": ["sushi3-2016"], "RANKBOOK_DATA": ["originals", "preflib"]}.items():
        folders = [str(SHARED / "data" / name) for name in names if (SHARED / "data" / name).is_dir()]
        if not os.environ.get(variable):
            os.environ[variable] = os.pathsep.join(folders) or empty.name


@pytest.fixture(scope="session")
def shared():
    """The folder of real data that sits beside the checkout and may not be redistributed."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data sets (../shared/data) are not here")
    return SHARED
