"""How often `read` refuses a simulated survey, or misreads it: python benchmarks/refusals.py [SURVEYS]"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from surveys import LAYOUTS, outcome  # noqa: E402

ROWS = (5, 20, 100, 1000)
FIRST_SEED = 10_000  # the tests use the seeds from 0


def main(surveys: int) -> None:
    print("| Layout | " + " | ".join(f"{n:,} rows" for n in ROWS) + " | Misread |")
    print("|---" * (len(ROWS) + 2) + "|")
    for layout in LAYOUTS:
        counts = [Counter(outcome(FIRST_SEED + k, n, layout) for k in range(surveys)) for n in ROWS]
        refused = " | ".join(f"{count['refused'] / surveys:.1%}" for count in counts)
        wrong = [found for count in counts for found in count if found.startswith("wrong")]
        print(f"| {layout} | {refused} | {', '.join(wrong) or 0} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
