import compileall
import gc
import os
import tempfile
from pathlib import Path
from py_compile import PycInvalidationMode

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "rankbook"
SHARED = PACKAGE.parents[1] / "shared"
LONGEST_FIRST = ["test_reference_fits", "test_real_defaults", "test_notebooks", "test_posterior"]

# Each pytest worker has one core to itself. This must be set before NumPy is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", MPLBACKEND="agg")

# Linux's allocator would hand large temporary arrays back to the system, and then fault their pages in again.
# This reaches the processes that start from here: the workers, and those that run the notebooks.
os.environ.update(MALLOC_MMAP_THRESHOLD_=str(2**25), MALLOC_TRIM_THRESHOLD_=str(2**28))

# Importing and compiling make many objects that last, and at Python's own threshold the collector keeps visiting them.
gc.set_threshold(50_000)


def pytest_configure(config):
    """Name the folders of real data, or an empty one, so that no test or notebook tries a download."""
    empty = tempfile.TemporaryDirectory()
    config.add_cleanup(empty.cleanup)
    for variable, names in {"RANKBOOK_SUSHI": ["sushi3-2016"], "RANKBOOK_DATA": ["originals", "preflib"]}.items():
        folders = [str(SHARED / "data" / name) for name in names if (SHARED / "data" / name).is_dir()]
        if not os.environ.get(variable):
            os.environ[variable] = os.pathsep.join(folders) or empty.name


def pytest_sessionstart(session):
    """Write the package's bytecode once, or under PYTHONDONTWRITEBYTECODE every notebook would parse it again."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(PACKAGE, quiet=2, invalidation_mode=PycInvalidationMode.CHECKED_HASH)


def pytest_collection_modifyitems(items):
    """Start with the long tests, so that neither worker is left with one at the end."""
    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data that sits beside the checkout and may not be redistributed."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data sets (../shared/data) are not here")
    return SHARED
