"""Statistical models of ranking data: a book that you can import."""

__version__ = "0.1.0"

from importlib import import_module
from typing import Any

from . import datasets
from .data.rank_sums import RankSums
from .data.rankings import Rankings
from .data.reading import read
from .data.writing import save_table
from .inference.comparison import compare_groups
from .inference.conjugate import Prior
from .inference.evidence import bayes_factor
from .inference.fitting import fit
from .inference.posteriors import posterior
from .inference.selection import select
from .inference.vmf import vmf_estimate
from .models.angle import Angle
from .models.catalog import Mallows, WeightedMallows
from .models.distances import distance
from .models.family import Component, Family
from .models.model import Member, Mixture, Model, Uniform
from .models.plackett_luce import PlackettLuce
from .models.stagewise import CyclicStructure, PhiComponent

__all__ = [
    "Rankings",
    "RankSums",
    "read",
    "save_table",
    "datasets",
    "distance",
    "Model",
    "Member",
    "Angle",
    "Mallows",
    "WeightedMallows",
    "PhiComponent",
    "CyclicStructure",
    "PlackettLuce",
    "Uniform",
    "Mixture",
    "Family",
    "Component",
    "fit",
    "select",
    "vmf_estimate",
    "Prior",
    "posterior",
    "bayes_factor",
    "compare_groups",
]


def __getattr__(name: str) -> Any:
    """Import `rankbook.plots`, and with it matplotlib, only when it is first used."""
    if name == "plots":
        return import_module("rankbook.plots")
    raise AttributeError(f"module 'rankbook' has no attribute {name!r}")
