"""Voting rules, against brute force in exact fractions and against pref_voting's answers on real ballots."""

from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rankbook as rb

RULES = ["borda", "copeland", "schulze", "kemeny", "irv"]


def random_profile(rng):
    """Ballots as lists of tied groups, what their blanks mean, and weights in tenths."""
    items, ballots = "ABCDE"[: rng.integers(3, 6)], []
    for _ in range(rng.integers(2, 9)):
        groups = []
        for item in rng.permutation(list(items))[: rng.integers(2, 9)].tolist():
            if groups and rng.random() < 0.15:
                groups[-1].append(item)
            else:
                groups.append([item])
        ballots.append(groups)
    return items, ballots, rng.choice(["last", "unseen"], len(ballots)).tolist(), rng.integers(1, 4, len(ballots))


def count_pairs(items, ballots, unranked, weights):
    wins = dict.fromkeys(permutations(items, 2), 0)
    for groups, blanks, weight in zip(ballots, unranked, weights, strict=True):
        left = [set(items).difference(*groups)] if blanks == "last" else []
        for above, below in combinations(groups + left, 2):
            for pair in ((a, b) for a in above for b in below):
                wins[pair] += weight
    return wins


def runoff_orderings(items, ballots, weights):
    @cache
    def orderings(standing):
        if len(standing) == 1:
            return [tuple(standing)]
        votes = dict.fromkeys(standing, 0)
        for groups, weight in zip(ballots, weights, strict=True):
            top = next((standing & set(group) for group in groups if standing & set(group)), ())
            for item in top:
                votes[item] += Fraction(weight, len(top))
        last = [item for item in standing if votes[item] == min(votes.values())]
        return [(*rest, item) for item in last for rest in orderings(standing - {item})]

    return orderings(frozenset(items))


def allowed_orderings(rule, items, ballots, weights, wins):
    if rule == "irv":
        return runoff_orderings(items, ballots, weights)
    if rule == "kemeny":
        support = {order: sum(wins[pair] for pair in combinations(order, 2)) for order in permutations(items)}
        most = max(support.values())
        return [order for order in support if support[order] == most]
    margin = {(a, b): wins[a, b] - wins[b, a] for a, b in wins}
    if rule == "schulze":
        strength = dict.fromkeys(wins, 0)
        for path in (path for size in range(2, len(items) + 1) for path in permutations(items, size)):
            ends = path[0], path[-1]
            strength[ends] = max(strength[ends], min(margin[step] for step in pairwise(path)))
    else:
        points = wins if rule == "borda" else {pair: (m > 0) - (m < 0) for pair, m in margin.items()}
        strength = {(a, b): sum(points[a, c] for c in items if c != a) for a, b in wins}
    return [o for o in permutations(items) if all(strength[a, b] >= strength[b, a] for a, b in combinations(o, 2))]


def check_profile(rng, rules):
    items, ballots, unranked, tenths = random_profile(rng)
    columns, weighted, weights = rng.permutation(list(items)).tolist(), rng.random() < 0.5, tenths.tolist()
    data = rb.Rankings.from_orderings(ballots, columns, None if weighted else tenths, unranked=unranked)
    data = data.with_design(weights=tenths / 10) if weighted else data
    wins = count_pairs(items, ballots, unranked, weights)
    beats_all = [a for a in items if all(wins[a, b] > wins[b, a] for b in items if b != a)]
    for rule in rules:
        result, allowed = rb.consensus(data, rule), allowed_orderings(rule, items, ballots, weights, wins)
        winners = sorted({order[0] for order in allowed})
        assert tuple(result.ordering) in allowed
        assert sorted(result.winners) == winners
        assert result.winner == (winners[0] if len(winners) == 1 else None)
        ranks = [[order.index(item) + 1 for order in allowed] for item in result.ordering]
        assert result.table["best_rank"].tolist() == list(map(min, ranks))
        assert result.table["worst_rank"].tolist() == list(map(max, ranks))
        assert [result.condorcet_winner] == (beats_all or [None])
        assert all(wins[a, b] > wins[b, a] for a, b in pairwise(result.cycle + result.cycle[:1]))


@pytest.mark.parametrize("rule", RULES)
def test_random_profiles_match_brute_force(rule):
    rng = np.random.default_rng(RULES.index(rule))
    for _ in range(50):
        check_profile(rng, [rule])


def test_kemeny_finds_every_best_ordering_of_tangled_majorities():
    rng = np.random.default_rng(0)
    orders = np.array(list(permutations(range(6))))
    for _ in range(20):
        ranks = rng.random((rng.integers(3, 7), 6)).argsort(axis=1) + 1
        wins = (ranks[:, :, None] < ranks[:, None, :]).sum(axis=0)
        support = sum(wins[orders[:, a], orders[:, b]] for a, b in combinations(range(6), 2))
        best = orders[support == support.max()].argsort(axis=1) + 1
        table = rb.consensus(rb.Rankings.from_ranks(ranks)).table.sort_index()
        assert table["best_rank"].tolist() == best.min(axis=0).tolist()
        assert table["worst_rank"].tolist() == best.max(axis=0).tolist()


def check_election(data, names, borda, copeland, going_out, last_round, kemeny):
    data = data.rename(dict(zip(data.items, names, strict=True)))
    assert rb.consensus(data, "borda").table["score"][list(names)].tolist() == borda
    assert rb.consensus(data, "copeland").table["score"][list(names)].tolist() == copeland
    runoff = rb.consensus(data, "irv")
    assert "".join(runoff.ordering[:1:-1]) == going_out
    assert runoff.rounds.iloc[:, -1].dropna().to_dict() == last_round
    assert rb.consensus(data).ordering_text == " > ".join(kemeny)
    assert runoff.condorcet_winner == rb.consensus(data, "schulze").winner == kemeny[0]


def test_apa(shared):
    table = pd.read_csv(shared / "data" / "tables" / "apa_all.csv")
    data = rb.Rankings.from_ranks(table[list("ABCDE")], counts=table["count"], unranked="last")
    borda = [24883, 19828, 24539, 22282, 22618]
    check_election(data, "ABCDE", borda, [2, -4, 4, -2, 0], "BAE", {"C": 6291, "D": 5678}, "CAEDB")


def test_dublin_west(shared):
    data = rb.datasets.dublin_west(shared / "data" / "preflib")
    borda = [57603, 110958, 88294, 115308, 125852, 61370, 86893, 14510, 92049]
    copeland = [-6, 4, 0, 6, 8, -4, -2, -8, 2]
    check_election(data, "123456789", borda, copeland, "8136792", {"5": 13900, "4": 12457}, "542937618")


@pytest.mark.parametrize("rule", RULES)
def test_an_even_cycle_is_a_tie_in_any_order_of_columns(rule):
    data = rb.Rankings.from_orderings(["ABCD", "BCAD", "CABD"])
    result = rb.consensus(data, rule)
    assert (result.winner, sorted(result.winners), result.cycle) == (None, list("ABC"), list("ABC"))
    assert result.ordering_text.count("=") == 2 and result.ordering_text.endswith(" > D")
    assert "Tied for first" in repr(result) and "A > B > C > A" in repr(result)
    assert repr(rb.consensus(data.with_items("DCAB"), rule)) == repr(result)


@pytest.mark.parametrize("rule", RULES)
def test_rounding_breaks_no_tie_and_one_vote_does(rule):
    data = rb.Rankings.from_orderings(["AB", "AB", "BA"])
    assert rb.consensus(data.with_design(weights=[0.1, 0.2, 0.3]), rule).winners == ["A", "B"]
    assert rb.consensus(data.with_design(weights=[0.1, 0.2, 0.300001]), rule).winner == "B"
    assert rb.consensus(data.with_counts([10**11, 0, 10**11 + 1]), rule).winner == "B"


def test_gaps():
    data = rb.Rankings.from_ranks([[1, np.nan, 3, np.nan], [np.nan, 2, np.nan, np.nan]], "ABCD", unranked="last")
    assert rb.consensus(data, "borda").table["score"].to_dict() == {"A": 3, "B": 0, "C": 0, "D": 0}
    assert rb.consensus(data, "irv").rounds[1].to_dict() == {"A": 1, "B": 1, "C": 0, "D": 0}


def rotations(t):
    return rb.Rankings.from_orderings([np.roll(np.arange(t), k) for k in range(t)])


def test_limits():
    with pytest.raises(ValueError, match="tangle 21 items"):
        rb.consensus(rotations(21))
    assert rb.consensus(rb.Rankings.from_orderings([[7, 3]], range(60), unranked="last")).ordering[:2] == [7, 3]
    with pytest.raises(ValueError, match="2,000 items"):
        rb.consensus(rb.Rankings.from_orderings([[0, 1]], range(2001), unranked="last"))
    with pytest.raises(ValueError, match="rule must be one of"):
        rb.consensus(rotations(3), "plurality")
    with pytest.raises(ValueError, match="Expected Rankings"):
        rb.consensus([[1, 2]])


def test_a_runoff_with_too_many_ties_says_so(monkeypatch):
    monkeypatch.setattr("rankbook.numerics.runoff.MAX_EXTRA_COUNTS", 100)
    data = rb.Rankings.from_orderings([[k] for k in range(40)], counts=[3] + [1] * 39, unranked="last")
    result = rb.consensus(data, "irv")
    assert (result.exact, result.winner, result.table["best_rank"].max()) == (False, 0, 2)
    assert "Not exact" in repr(result)


@pytest.mark.parametrize("rule", ["borda", "kemeny", "irv"])
def test_names_stay_text(rule):
    result = rb.consensus(rb.Rankings.from_ranks([[1, 2, 3]], ["<b>$x^$", ("a", 1), 0]), rule)
    assert "<b>" not in result._repr_html_()
    ax = result.plot()
    labels = ax.get_legend().get_texts() if rule == "irv" else ax.get_yticklabels()
    assert labels[0].get_text() == r"<b>\$x^\$"
    plt.close(ax.figure)
