"""Statistical models of ranking data: a book that you can import."""

__version__ = "0.1.0"

from importlib import import_module
from typing import Any

_HOMES = {
    "data.rankings": "Rankings", "data.reading": "read", "data.writing": "save_table", "models.distances": "distance",
    "models.family": "Family Component", "models.model": "Model Uniform Mixture", "models.angle": "Angle",
    "models.catalog": "Mallows WeightedMallows",
    "models.stagewise": "PhiComponent CyclicStructure", "models.plackett_luce": "PlackettLuce",
    "inference.fitting": "fit Fit", "inference.selection": "select", "inference.vmf": "vmf_estimate",
    "inference.conjugate": "Prior", "inference.posteriors": "posterior", "inference.evidence": "bayes_factor",
    "inference.comparison": "compare_groups",
}


def __getattr__(name: str) -> Any:
    if name in ("datasets", "plots"):
        return import_module(f"rankbook.{name}")
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"rankbook.{module}"), name)
    raise AttributeError(name)
