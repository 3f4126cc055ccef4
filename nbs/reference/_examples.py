"""The examples of the API page. Each follows a `# %%` line that names its entry, and runs by itself."""

# ruff: noqa: E402, F811, I001

# %% rb.Rankings
import rankbook as rb

data = rb.datasets.leisure()
print(data.items, data.n_items, data.n_judges)
print(data.ranks, data.counts, data.judges, data.index, sep="\n")  # these line up, row by row
print(data.kinds, data.unranked, data.changes, sep="\n")
print(data.distinct)
print(data.effective_size, data.weighted_counts)  # these differ from the counts under survey weights

# %% Rankings.from_ranks
import rankbook as rb

table = [[1, 2, 3], [2, 1, 3], [1, 3, 2]]
print(rb.Rankings.from_ranks(table, items=["tea", "coffee", "juice"], counts=[5, 3, 1]))

# %% Rankings.from_orderings
import rankbook as rb

orderings = [["tea", "coffee", "juice"], ["coffee", ("tea", "juice")], ["juice"]]  # complete, tied, top-1
print(rb.Rankings.from_orderings(orderings, unranked="last"))

# %% Rankings.from_pairs
import rankbook as rb

duels = rb.Rankings.from_pairs(["tea", "tea", "juice"], ["coffee", "juice", "coffee"], outcome=[1, 0, 0.5])
print(duels)  # tea beat coffee, juice beat tea, and the last was a draw

# %% Rankings.from_scores
import rankbook as rb

print(rb.Rankings.from_scores({"tea": [5, 2], "coffee": [3, 4], "juice": [3, 1]}))
print(rb.Rankings.from_scores({"Ash": [10.2, 10.9], "Elm": [10.4, 10.1]}, higher_is_better=False))  # race times

# %% Rankings.rename
import rankbook as rb

goals = rb.datasets.political_goals()
print(goals.rename({"say": "more say"}).items, goals.rename(str.title).items)

# %% Rankings.drop
import rankbook as rb

print(rb.datasets.political_goals().drop("speech"))

# %% Rankings.with_counts
import rankbook as rb

data = rb.Rankings.from_orderings(["ABC", "CAB"])
print(data.with_counts([10, 4]).n_judges)

# %% Rankings.with_design
import rankbook as rb

judges = {"weight": [2.0, 0.5, 1.0, 1.5, 0.5, 1.0], "school": list("aabbcc")}
data = rb.Rankings.from_orderings(["ABC", "ACB", "BAC", "ABC", "CBA", "BCA"], judges=judges)
survey = data.with_design(weights="weight", clusters="school")
print(survey.effective_size, survey.weighted_counts, survey.design.clusters)
print(survey.describe().intervals())

# %% Rankings.assign
import rankbook as rb

data = rb.Rankings.from_orderings(["ABC", "CAB", "BAC"]).assign(age=[23, 67, 41])
print(data.assign(retired=lambda judges: judges["age"] >= 65).judges)

# %% Rankings.with_items
import rankbook as rb

print(rb.datasets.leisure().with_items(["both", "female", "male"]).ranks)

# %% Rankings.restrict
import rankbook as rb

print(rb.datasets.political_goals().restrict(["order", "speech"]).distinct)

# %% Rankings.top
import rankbook as rb

print(rb.datasets.political_goals().top(2).ranks)

# %% Rankings.group_labels
import rankbook as rb

print(rb.datasets.leisure().group_labels("group"))

# %% Rankings.groupby
import rankbook as rb

for name, group in rb.datasets.leisure().groupby("group").items():
    print(name, group.n_judges, group.describe().ordering_text)

# %% Rankings.describe
import rankbook as rb

print(rb.datasets.political_goals().describe())

# %% Rankings.to_frame
import rankbook as rb

print(rb.datasets.leisure().to_frame())

# %% Rankings.to_long
import rankbook as rb

print(rb.datasets.leisure().to_long())

# %% Rankings.to_csv
import rankbook as rb
from tempfile import TemporaryDirectory

with TemporaryDirectory() as folder:
    rb.datasets.leisure().to_csv(f"{folder}/leisure.csv")
    print(rb.read(f"{folder}/leisure.csv"))

# %% Rankings.to_preflib
import rankbook as rb
from tempfile import TemporaryDirectory

with TemporaryDirectory() as folder:
    rb.datasets.political_goals().to_preflib(f"{folder}/goals.soc")
    print(rb.read(f"{folder}/goals.soc"))

# %% rb.RankSums
import rankbook as rb

east = rb.RankSums.of(rb.datasets.sushi_rank_sums().loc["East"])
print(east.n_items, east.n_judges, east.unanimous)
print(east.resultant)
print(east.with_items(sorted(east.items)))

# %% rb.read
import rankbook as rb
from io import StringIO

survey = StringIO("""region,tea,coffee,juice
north,1,2,3
south,3,1,2
north,1,3,2""")
data = rb.read(survey)  # or a path, such as "survey.xlsx"
print(data.ranks.join(data.judges))

# %% rb.save_table
import rankbook as rb
from tempfile import TemporaryDirectory

summary = rb.datasets.political_goals().describe().summary
with TemporaryDirectory() as folder:
    rb.save_table(summary, f"{folder}/summary.xlsx")

# %% Description
import rankbook as rb

about = rb.datasets.political_goals().describe()
print(about.summary, about.ordering, about.ordering_text, sep="\n")
print(about.mean_ranks, about.intervals(), about.first_choices, sep="\n")
print(about.rank_table, about.rank_shares, sep="\n")
print(about.pairwise, about.pairwise_shares, sep="\n")
print(about.kendall_w, about.pair_agreement, about.uniformity.p_value)  # how far the judges agree
print(about.seen_by, about.linked_sets, sep="\n")  # these matter for subset rankings
print(about.n_listed_order, about.listed_order, about.reversed_order, sep="\n")  # signs of careless answers
print(about.notes, about.changes, sep="\n")

# %% rb.consensus
import rankbook as rb

ballots = rb.Rankings.from_orderings(["ABDC", "CBDA", "DCBA", "BDAC"], counts=[6, 5, 4, 2])
print(rb.consensus(ballots, "irv"))

# %% Consensus
import rankbook as rb

ballots = rb.Rankings.from_orderings(["ABDC", "CBDA", "DCBA", "BDAC"], counts=[6, 5, 4, 2])
result = rb.consensus(ballots, "copeland")
print(result.winner, result.winners)  # a tie has no single winner
print(result.ordering, result.ordering_text)
print(result.condorcet_winner, result.cycle)
result.plot()

# %% rb.datasets.political_goals
import rankbook as rb

print(rb.datasets.political_goals().describe().summary)

# %% rb.datasets.leisure
import rankbook as rb

print(rb.datasets.leisure().to_frame())

# %% rb.datasets.sushi_rank_sums
import rankbook as rb

sums = rb.datasets.sushi_rank_sums()
print(rb.vmf_estimate(rb.RankSums.of(sums.loc["West"])))

# %% rb.datasets.potatoes
import rankbook as rb

print(rb.datasets.potatoes().describe())

# %% rb.datasets.potato_weights
import rankbook as rb

print(rb.datasets.potato_weights().sort_values())

# %% rb.datasets.beans
import rankbook as rb

beans = rb.datasets.beans()
print(beans.judges.head())
print(rb.fit(beans, "plackett-luce"))

# %% rb.datasets.pudding
import rankbook as rb

print(rb.datasets.pudding())

# %% rb.datasets.llm_duels
import rankbook as rb

duels = rb.datasets.llm_duels()
print(duels.n_items, duels.n_judges)
print(duels.judges.head())

# %% rb.datasets.nascar
import rankbook as rb

races = rb.datasets.nascar()
print(races.ranks.mean().nsmallest(5))  # the best mean finishing places

# %% rb.datasets.formula_one
import rankbook as rb

races = rb.datasets.formula_one()
print((races.ranks == 1).sum().nlargest(3))  # wins

# %% rb.datasets.apa
import rankbook as rb

print(rb.datasets.apa().describe())

# %% rb.datasets.dublin_west
import rankbook as rb

ballots = rb.datasets.dublin_west()
print(ballots.counts @ (ballots.ranks == 1))  # first preferences

# %% rb.datasets.skip_when_offline
import rankbook as rb

rb.datasets.skip_when_offline()  # once, in the first cell of a notebook

# %% rb.datasets.sushi_features
import rankbook as rb

print(rb.datasets.sushi_features("b").nlargest(5, "price"))

# %% rb.datasets.sushi
import rankbook as rb

sushi = rb.datasets.sushi()  # downloads the data the first time
print(sushi.groupby("region")["East"].describe().summary)

# %% rb.Angle
import rankbook as rb

model = rb.Angle({"tea": 1.4, "coffee": 1.9, "juice": 2.7}, kappa=2)
print(model.kappa, model.theta, sep="\n")

# %% rb.Component
import rankbook as rb
import numpy as np

family = rb.Mallows("ABC", 1, "kendall").family
component = rb.Component(order=np.array([2, 0, 1]), values=np.array([0.5]))
print(rb.Member(family, component, "ABC").ordering_text)  # C > A > B

# %% rb.CyclicStructure
import rankbook as rb

model = rb.CyclicStructure(["tea", "coffee", "juice"], [1.5, 0.5])
print(model.concentrations, model.rank_probabilities(), sep="\n")

# %% rb.Family
import rankbook as rb
import numpy as np


class Favourite(rb.Family):
    "The first item of the modal ranking tends to come first. The rest is chance."

    name = "favourite"

    def initial(self, t):
        return np.array([1.0])

    def logpmf(self, component, rows):
        t, pull = len(component.order), component.values[0]
        comes_first = rows.ranks[:, component.order[0]] == 1
        return pull * comes_first - np.log(np.exp(pull) + t - 1) - np.log(np.arange(1, t)).sum()


print(rb.fit(rb.datasets.leisure(), Favourite()))

# The other methods have defaults, which the library calls. Try one before you replace it.
from rankbook.numerics.rows import Rows

items, t = ["A", "B", "C"], 3
family = Favourite().for_items(items)
rows, weights = Rows.of_complete(np.array([[1, 2, 3], [2, 1, 3]])), np.array([3.0, 1.0])

family.check_size(t)
print(family.columns_to_fit(items, by_mean_rank=np.arange(t)), family.for_rows(rows, items))
print(family.kinds(t), family.bounds(t), family.n_parameters(t), family.parameter_range("λ"))
print(family.sampled(t), family.approximations(t), family.unimodal(t), family.work(rows))

start = family.start(rows, weights)  # one step of a fit
statistics = family.statistics(start, rows, weights)
print(family.objective(start.order, statistics)(start.values), family.row_gradients(start, rows))
print(family.reorder(start, statistics), family.suggestions(start, statistics))
better = family.refine(family.m_step(start, statistics), statistics, n_judges=4)

print(family.parameters(better, items), family.tidy(better.values), list(family.limits(better, items)))
print(family.permute(better, np.array([2, 1, 0])))
print(family.likeliest(better), family.ties(better))
print(family.log_normalizer(better), family.accuracy(better), family.rank_probabilities(better))
print(family.sample(better, 2, np.random.default_rng(0)), family.completed(better, rows[:1]))

# %% rb.Mallows
import rankbook as rb

model = rb.Mallows(["tea", "coffee", "juice"], 0.8, "kendall")
print(model.distance, model.concentration)
print(model.rank_probabilities())

# %% rb.Member
import rankbook as rb

model = rb.fit(rb.datasets.political_goals(), "kendall").model
print(model.ordering, model.ordering_text, model.parameters, sep="\n")
print(rb.Member.of(model.family, model.component, ["W", "X", "Y", "Z"]))  # the same model of other items

# %% rb.Mixture
import rankbook as rb

mixture = rb.Mixture([rb.Mallows("ABC", 2, "kendall"), rb.Uniform("ABC")], [0.8, 0.2])
print(mixture.labels, mixture.proportions, sep="\n")
print(mixture.memberships(rb.Rankings.from_orderings(["ABC", "CBA"])))

# %% rb.Model
import rankbook as rb

model = rb.Mallows("ABCD", 0.8, "kendall")  # every model has these methods
data = model.sample(5, rng=0)
print(model.logpmf(data), model.logpmf_error(data))
print(model.log_normalizer, model.log_normalizer_error, model.approximations)
print(model.rank_probabilities())
print(model.complete(data.top(1), row=0))

# %% Model.save
import rankbook as rb
from tempfile import TemporaryDirectory

fit = rb.fit(rb.datasets.political_goals(), "angle")
with TemporaryDirectory() as folder:
    fit.model.save(f"{folder}/goals.json")

# %% rb.load
import rankbook as rb
from tempfile import TemporaryDirectory

with TemporaryDirectory() as folder:
    rb.Mallows(["tea", "coffee", "juice"], 0.8, "kendall").save(f"{folder}/drinks.json")
    print(rb.load(f"{folder}/drinks.json"))

# %% rb.PhiComponent
import rankbook as rb

model = rb.PhiComponent(["tea", "coffee", "juice"], [2.0, 0.1])  # sure of the first choice only
print(model.concentrations, model.rank_probabilities(), sep="\n")

# %% rb.PlackettLuce
import rankbook as rb

model = rb.PlackettLuce({"tea": 6, "coffee": 3, "juice": 1})
print(model.worth)  # 0.6, 0.3 and 0.1

# %% rb.Thurstone
import rankbook as rb

model = rb.Thurstone({"tea": 1.5, "coffee": 1.0, "juice": -1.0})  # higher is better
print(model.utility)  # 1, 0.5 and -1.5

# %% rb.BabingtonSmith
import rankbook as rb

model = rb.BabingtonSmith({("tea", "coffee"): 1.0, ("coffee", "juice"): 2.0, ("juice", "tea"): 0.5})
print(model.ordering, model.log_odds, sep="\n")  # the preferences go in a circle

# %% rb.Uniform
import rankbook as rb

print(rb.Uniform(["tea", "coffee", "juice"]).sample(5, rng=0).ranks)

# %% rb.WeightedMallows
import rankbook as rb

model = rb.WeightedMallows(["tea", "coffee", "juice"], [2.0, 0.5, 0.1], "footrule")
print(model.distance, model.weights, sep="\n")
print(model.rank_probabilities())

# %% rb.distance
import rankbook as rb

print(rb.distance([1, 2, 3, 4], [2, 1, 4, 3], "kendall"))  # two pairs are reversed
print(rb.distance({"tea": 1, "coffee": 2}, {"coffee": 1, "tea": 2}, "footrule"))

# %% rb.fit
import rankbook as rb

goals = rb.datasets.political_goals()
print(rb.fit(goals, "plackett-luce"))
print(rb.fit(goals, "kendall", groups=2))

# %% rb.regress
import rankbook as rb
import numpy as np

rng = np.random.default_rng(0)  # simulated judges: the older they are, the more they like tea
age, town = rng.integers(18, 80, 300), rng.choice(["north", "south"], 300)
liking = np.outer(age - 50, [0.04, 0, -0.04]) + rng.gumbel(size=(300, 3))
data = rb.Rankings.from_scores(liking, items=["tea", "coffee", "cola"], judges={"age": age, "town": town})
print(rb.regress(data, "age + town"))

# %% Regression
import rankbook as rb
import numpy as np

rng = np.random.default_rng(0)  # simulated judges: the older they are, the more they like tea
age, town = rng.integers(18, 80, 300), rng.choice(["north", "south"], 300)
liking = np.outer(age - 50, [0.04, 0, -0.04]) + rng.gumbel(size=(300, 3))
data = rb.Rankings.from_scores(liking, items=["tea", "coffee", "cola"], judges={"age": age, "town": town})
regression = rb.regress(data, "age * town", family="plackett-luce")
print(regression.log_likelihood, regression.n_parameters, regression.bic, regression.adjusted_bic)
print(regression.tests, regression.coefficients, regression.intervals(), regression.features, sep="\n")
print(regression.contrast("tea", "cola", term="age"))
print(regression.effects())
print(regression.predict({"age": [25, 70], "town": ["north", "north"]}, kind="first"))

# %% Regression.predict
import rankbook as rb
import pandas as pd

data = rb.Rankings.from_orderings(["ABC", "ACB", "BAC", "CBA"], counts=[6, 3, 4, 1])
menu = pd.DataFrame({"price": [1.0, 2.0, 4.0, 1.5]}, index=["A", "B", "C", "new"])
regression = rb.regress(data, "0", features=menu)
print(regression.features)
print(regression.predict(features=menu).iloc[0])  # expected ranks, with an item that nobody ranked

# %% CovariateMixture
import rankbook as rb
import numpy as np

rng = np.random.default_rng(0)  # simulated judges: the older they are, the more they like tea
age, town = rng.integers(18, 80, 300), rng.choice(["north", "south"], 300)
liking = np.outer(age - 50, [0.04, 0, -0.04]) + rng.gumbel(size=(300, 3))
data = rb.Rankings.from_scores(liking, items=["tea", "coffee", "cola"], judges={"age": age, "town": town})
fit = rb.fit(data, "angle", groups=2, membership="age")
print(fit.model.proportions, fit.model.memberships(data), sep="\n")  # the memberships use each judge's age

# %% Membership
import rankbook as rb
import numpy as np

rng = np.random.default_rng(0)  # simulated judges: the older they are, the more they like tea
age, town = rng.integers(18, 80, 300), rng.choice(["north", "south"], 300)
liking = np.outer(age - 50, [0.04, 0, -0.04]) + rng.gumbel(size=(300, 3))
data = rb.Rankings.from_scores(liking, items=["tea", "coffee", "cola"], judges={"age": age, "town": town})
fit = rb.fit(data, "angle", groups=2, membership="age")
print(fit.membership.coefficients, fit.membership.intervals(), fit.membership.tests, sep="\n")
print(fit.membership.predict({"age": [25, 70]}))

# %% rb.select
import rankbook as rb

print(rb.select(rb.datasets.political_goals(), ["kendall", "footrule"], groups=[1, 2], noise=False))

# %% rb.vmf_estimate
import rankbook as rb

model = rb.vmf_estimate(rb.datasets.political_goals())
print(model.kappa, model.theta, sep="\n")

# %% Bootstrap
import rankbook as rb

resamples = rb.fit(rb.datasets.political_goals(), "kendall", groups=2).bootstrap(n=20)
print(resamples.replicates, resamples.n_degenerate, sep="\n")
print(resamples.ordering_stability, resamples.rank_stability(group=1), sep="\n")
print(resamples.judge_stability)

# %% Bootstrap.intervals
import rankbook as rb

resamples = rb.fit(rb.datasets.political_goals(), "kendall").bootstrap()
print(resamples.intervals(level=0.9))

# %% Fit
import rankbook as rb

fit = rb.fit(rb.datasets.political_goals(), "kendall", groups=2)
print(fit.name, fit.model, fit.notes, sep="\n")
print(fit.log_likelihood, fit.exact, fit.log_likelihood_error)
print(fit.n_parameters, fit.bic, fit.adjusted_bic, fit.icl)
print(fit.converged, fit.starts_at_best)
print(fit.memberships)
print(fit.membership)  # None, since no covariates were given

# %% Fit.refit
import rankbook as rb

goals = rb.datasets.political_goals()
print(rb.fit(goals, "kendall").refit(goals.top(2)))

# %% Fit.profile
import rankbook as rb

fit = rb.fit(rb.datasets.leisure(), "kendall", groups=2)
print(fit.profile(by="group"))

# %% Fit.predict
import rankbook as rb

goals = rb.datasets.political_goals()
newcomers = rb.Rankings.from_orderings([["speech", "say"], ["prices"]], goals.items, unranked="last")
print(rb.fit(goals, "kendall", groups=2).predict(newcomers))

# %% Fit.summary
import rankbook as rb

print(rb.fit(rb.datasets.political_goals(), "weighted-footrule").summary())

# %% Fit.intervals
import rankbook as rb

print(rb.fit(rb.datasets.political_goals(), "plackett-luce").intervals(level=0.9))

# %% Fit.contrast
import rankbook as rb

print(rb.fit(rb.datasets.political_goals(), "plackett-luce").contrast("prices", "order"))

# %% Fit.bootstrap
import rankbook as rb

print(rb.fit(rb.datasets.leisure(), "kendall").bootstrap(n=50))

# %% Fit.goodness_of_fit
import rankbook as rb

print(rb.fit(rb.datasets.political_goals(), "kendall").goodness_of_fit())

# %% GoodnessOfFit
import rankbook as rb

test = rb.fit(rb.datasets.political_goals(), "kendall").goodness_of_fit()
print(test.method, test.p_value)
print(test.tests, test.cells, sep="\n")

# %% Selection
import rankbook as rb

selection = rb.select(rb.datasets.political_goals(), "kendall", groups=[1, 2])
print(selection.table)
print(selection.best)

# %% Summary
import rankbook as rb

summary = rb.fit(rb.datasets.political_goals(), "kendall", groups=2).summary()
print(summary.groups, summary.parameters, sep="\n")

# %% rb.Prior
import rankbook as rb
import numpy as np

data = rb.datasets.leisure()
prior = rb.Prior(a0=2, b0=1, beta0=5, m0={"both": 1, "female": 2, "male": 3})  # a guess worth 5 judges
print(rb.posterior(data, prior))
print(prior.sample(data.items, rng=0), prior.pull(data.items), sep="\n")
print(prior.log_density(prior.nodes(np.log(2))))

# %% rb.posterior
import rankbook as rb

print(rb.posterior(rb.datasets.political_goals()))

# %% Posterior
import rankbook as rb

posterior = rb.posterior(rb.datasets.leisure())
print(posterior.summary(level=0.9), posterior.model, sep="\n")
print(posterior.converged, posterior.flags)
print(posterior.consensus_ranks(), posterior.beats(), sep="\n")
print(posterior.predictive(5).ranks)
print(posterior.predictive_check(replicates=50))

# %% Posterior.trace
import rankbook as rb

print(rb.posterior(rb.datasets.political_goals(), method="vi").trace)

# %% rb.bayes_factor
import rankbook as rb

groups = rb.datasets.leisure().groupby("group")
print(rb.bayes_factor(groups["black"], groups["white"]))

# %% rb.compare_groups
import rankbook as rb

print(rb.compare_groups(rb.datasets.leisure(), by="group"))

# %% BayesFactor
import rankbook as rb

groups = rb.datasets.leisure().groupby("group").values()
score = rb.bayes_factor(*groups)
print(score.log10, score.verdict, score.by_scale(), sep="\n")

exact = rb.bayes_factor(*groups, method="exact")
print(exact.kappa_range, exact.curve(kappas=[1, 2, 4]), sep="\n")
print(exact.sensitivity(b0=[1, 0.01], beta0=[0, 10]))

# %% Comparison
import rankbook as rb

comparison = rb.compare_groups(rb.datasets.leisure(), by="group")
print(comparison.verdict, comparison.differ, comparison.matched)
print(comparison.mean_ranks, comparison.differences, sep="\n")  # on which items
print(comparison.group_cohesion, comparison.cohesion, sep="\n")  # whether one group agrees more
print(comparison.pairwise)
print(comparison.posteriors["black"])
print(comparison.adjusted_for)  # the terms of adjust=, if any

# %% rb.plots.bic_curves
import rankbook as rb

rb.plots.bic_curves(rb.select(rb.datasets.political_goals(), "kendall", groups=[1, 2]))

# %% rb.plots.biplot
import rankbook as rb

rb.plots.biplot(rb.datasets.leisure(), by="group")

# %% rb.plots.covariate_effects
import rankbook as rb
import numpy as np

rng = np.random.default_rng(0)  # simulated judges: the older they are, the more they like tea
age, town = rng.integers(18, 80, 300), rng.choice(["north", "south"], 300)
liking = np.outer(age - 50, [0.04, 0, -0.04]) + rng.gumbel(size=(300, 3))
data = rb.Rankings.from_scores(liking, items=["tea", "coffee", "cola"], judges={"age": age, "town": town})
rb.plots.covariate_effects(rb.regress(data, "age + town"), terms="age")

# %% rb.plots.em_trace
import rankbook as rb

rb.plots.em_trace(rb.fit(rb.datasets.political_goals(), "kendall", groups=2))

# %% rb.plots.group_profiles
import rankbook as rb

rb.plots.group_profiles(rb.fit(rb.datasets.political_goals(), "kendall", groups=2))

# %% rb.plots.observed_expected
import rankbook as rb

rb.plots.observed_expected(rb.fit(rb.datasets.political_goals(), "kendall").goodness_of_fit())

# %% rb.plots.pairwise_heatmap
import rankbook as rb

rb.plots.pairwise_heatmap(rb.datasets.political_goals())

# %% rb.plots.permutohedron
import rankbook as rb

goals = rb.datasets.political_goals()
rb.plots.permutohedron(goals, rb.fit(goals, "kendall").model)

# %% rb.plots.plot
import rankbook as rb

ax = rb.plots.plot(rb.datasets.political_goals())
ax.set_title("Political goals")

# %% rb.plots.rank_heatmap
import rankbook as rb

rb.plots.rank_heatmap(rb.datasets.political_goals())

# %% rb.plots.theta_boxes
import rankbook as rb

groups = rb.datasets.leisure().groupby("group")
rb.plots.theta_boxes({name: rb.posterior(group) for name, group in groups.items()})

# %% rb.plots.theta_intervals
import rankbook as rb

groups = rb.datasets.leisure().groupby("group")
rb.plots.theta_intervals({name: rb.posterior(group) for name, group in groups.items()}, level=0.9)

# %% rb.plots.use_style
import rankbook as rb
import matplotlib.pyplot as plt

rb.plots.use_style()
plt.plot([1, 2, 3], [4, 1, 2])

# %% rb.plots.weight_profiles
import rankbook as rb

rb.plots.weight_profiles(rb.fit(rb.datasets.political_goals(), "weighted-footrule"))

# %% Report
import rankbook as rb

result = rb.fit(rb.datasets.political_goals(), "plackett-luce")
print(result)
result.plot()
