from . import datasets as datasets
from . import plots as plots
from .bayes.conjugate import Prior as Prior
from .bayes.posteriors import posterior as posterior
from .compare.comparison import compare_groups as compare_groups
from .compare.factor import bayes_factor as bayes_factor
from .data.rank_sums import RankSums as RankSums
from .data.rankings import Rankings as Rankings
from .data.reading import read as read
from .io.writing import save_table as save_table
from .likelihood.family import Component as Component
from .likelihood.family import Family as Family
from .mle.fitting import fit as fit
from .mle.selection import select as select
from .mle.vmf_model import vmf_estimate as vmf_estimate
from .models.angle import Angle as Angle
from .models.catalog import Mallows as Mallows
from .models.catalog import WeightedMallows as WeightedMallows
from .models.distances import distance as distance
from .models.model import Member as Member
from .models.model import Mixture as Mixture
from .models.model import Model as Model
from .models.model import Uniform as Uniform
from .models.plackett_luce import PlackettLuce as PlackettLuce
from .models.stagewise import CyclicStructure as CyclicStructure
from .models.stagewise import PhiComponent as PhiComponent

__version__: str
