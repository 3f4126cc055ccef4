"""Pairs, best-worst tasks and scores, from simulated files and from arrays."""

from io import StringIO

import choix
import numpy as np
import pandas as pd
import pytest

import rankbook as rb

DUELS = [[1, 2, 0], [0, 2, 1], [1, 0, 1]]  # Ash beat Elm, Oak beat Elm, and Ash drew with Oak


def typed(text, **options):
    """Read a file whose lines are written with ' / ' between them."""
    return rb.read(StringIO(text.replace(" / ", "\n")), **options)


def duels(header, *results):
    return " / ".join([header, *map(",".join, zip(["Ash,Elm", "Elm,Oak", "Oak,Ash"], results, strict=True))])


@pytest.mark.parametrize(
    "text",
    [
        duels("left,right,winner", "left", "Right", "tie"),
        duels("model_a,model_b,winner", "model_a", "model_b", "tie (bothbad)"),
        duels("model_a,model_b,winner_model_a,winner_model_b,winner_tie", "1,0,0", "0,1,0", "0,0,1"),
        duels("Player 1,Player 2,Winner", "Ash", "oak", "Draw"),
        duels("team1,team2,result", "1", "2", "draw"),
        duels("team1,team2,score1,score2", "10,9", "0,2.5", "0,0"),
        duels("HomeTeam,AwayTeam,Result", "H", "A", "D"),
        duels("home,away,away_goals,home_goals", "0,1", "3,2", "1,1"),
        duels("White,Black,Result", "1-0", "0-1", "1/2-1/2"),
        duels("this,that,chosen", "Ash", "Oak", "no preference"),
        duels("option_a,option_b,loser,winner", "Elm,Ash", "Elm,Oak", ",").replace("Oak,Ash,,", "Oak,Ash,tie,tie"),
    ],
)
def test_each_way_of_writing_the_same_duels(text):
    data = typed(text)
    assert data.items == ("Ash", "Elm", "Oak")
    assert data.rows.ranks.tolist() == DUELS
    assert set(data.unranked) == {"unseen"}


def test_the_loser_may_stand_first():
    data = typed("loser_name,loser_age,winner_name,winner_age / Elm,30,Ash,21 / Elm,30,Oak,25")
    assert data.rows.ranks.tolist() == DUELS[:2]


def test_named_columns_of_a_duel_are_not_taken_for_an_ordering():
    text = duels("left,right,winner", "Ash", "Oak", "tie")
    assert typed(text, columns=["left", "right", "winner"]).rows.ranks.tolist() == DUELS


@pytest.mark.parametrize(
    "text",
    [
        "home,away / Ash,Elm / Elm,Oak",
        duels("left,right,outcome", "1", "0", "0.5"),
        duels("player1,player2,time1,time2", "10,11", "12,11", "9,9"),
        "item1,item2,item3,chosen / Ash,Elm,Oak,Oak / Elm,Oak,Ash,Oak / Oak,Ash,Elm,Ash",
        "Least liked,Second least liked / Ash,Elm / Elm,Oak",
    ],
)
def test_the_order_of_the_columns_is_never_offered_as_the_result(text):
    with pytest.raises(ValueError, match="No ranking|Nothing is clearly") as refusal:
        typed(text, unranked="unseen")
    assert 'layout="orderings"' not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("winner,loser / Ash,Elm / Oak,Oak / Elm,Oak / Ash,Oak / Oak,Elm", {}, "line 3, 'Oak' is on both sides"),
        ("winner,loser / Ash,Elm / Oak,", {}, "line 3, there is a result, but not two items"),
        ("winner,loser / Ash,Elm / Oak,Elm", {"unranked": "last"}, "were unseen"),
        ("a,b,won / Ash,Elm,Yew", {"layout": "pairs", "columns": ["a", "b", "won"]}, "line 2, 'won' has 'Yew'"),
        ("a,b,winner / A,B,A / B,A,A", {}, "line 3, .*both an item and another item's column"),
        (duels("home,away,home_goals,away_goals", "1,0", "2,", "1,1"), {}, "line 3, 'away_goals' has ''"),
        ("x1,x2,x3,best,worst / Ash,Elm,Oak,Ash,Oak / Ash,Elm,Oak,Elm,Elm", {}, "line 3, 'Elm' is both"),
    ],
)
def test_a_bad_row_is_named(text, options, message):
    with pytest.raises(ValueError, match=message):
        typed(text, **options)


def test_a_match_that_was_not_played_is_skipped_and_listed():
    data = typed(duels("home,away,home_goals,away_goals", "1,0", ",", "1,1"))
    assert data.rows.ranks.tolist() == [DUELS[0], DUELS[2]]
    assert data.changes["change"].to_dict() == {3: "nothing ranked"}


@pytest.mark.parametrize("answers", [("Oak,Ash", "Elm,"), ("3,1", "2,")], ids=["by name", "by position"])
def test_a_best_worst_task_ties_the_middle(answers):
    data = typed("shown1,shown2,shown3,shown4,most,least / Ash,Elm,Oak,Yew,{} / Fir,Elm,Yew,,{}".format(*answers))
    assert data.items == ("Ash", "Elm", "Fir", "Oak", "Yew")
    assert data.rows.ranks.tolist() == [[4, 2, 0, 1, 2], [0, 1, 2, 0, 2]]
    assert data.changes["change"].to_dict() == {3: "half answer"}


def test_each_trait_of_a_trial_is_a_question():
    text = "v_a,v_b,v_c,yield_best,yield_worst,taste_best,taste_worst / Ash,Elm,Oak,A,C,C,B / Oak,Elm,Ash,B,A,A,B"
    with pytest.raises(ValueError, match="(?s)question='yield'.*Ash > Elm > Oak.*question='taste'.*Oak > Ash > Elm"):
        typed(text)
    assert typed(text, question="taste").rows.ranks.tolist() == [[2, 3, 1], [2, 3, 1]]


def test_best_and_worst_alone_need_the_layout():
    text = "best,worst / Ash,Elm / Elm,Oak / Yew,Ash"
    with pytest.raises(ValueError, match="seen all the items"):
        typed(text)
    assert typed(text, layout="best-worst").rows.ranks[0].tolist() == [1, 4, 2, 2]


def test_real_duels_read_as_their_data_set(shared):
    read, built = rb.read(shared / "data" / "originals" / "llmfao.csv"), rb.datasets.llm_duels()
    assert read.with_items(built.items).ranks.equals(built.ranks)


def test_from_pairs_agrees_with_orderings_and_with_choix():
    rng = np.random.default_rng(0)
    first, second = rng.permuted(np.tile(np.arange(6), (300, 1)), axis=1)[:, :2].T
    won = rng.random(300) < 1 / (1 + np.exp((first - second) / 3))
    pairs = np.where(won[:, None], np.column_stack([first, second]), np.column_stack([second, first]))
    data = rb.Rankings.from_pairs(first, second, won)
    assert data.to_frame().equals(rb.Rankings.from_orderings(pairs, unranked="unseen").to_frame())
    scores = np.log(rb.fit(data, "plackett-luce").model.worth)
    assert np.allclose(scores - scores.mean(), choix.ilsr_pairwise(6, pairs.tolist(), tol=1e-10), atol=1e-6)


def test_from_pairs_keeps_labels_and_skips_a_missing_outcome():
    table = pd.DataFrame({"a": ["Ash", "Elm", "Ash", "Oak"], "b": ["Elm", "Oak", "Oak", "Ash"]}, list("wxyz"))
    data = rb.Rankings.from_pairs(table["a"], table["b"], [1, 0, None, 0.5], [2, 1, 1, 3], {"round": [1, 1, 2, 2]})
    assert data.rows.ranks.tolist() == DUELS
    assert data.counts.tolist() == [2, 1, 3]
    assert data.judges["round"].to_dict() == {"w": 1, "x": 1, "z": 2}
    assert list(data.skipped) == ["y"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["A", "B"], ["B", "A"], [1, 2]), "row 2 .*the outcome is 2"),
        ((["A", "B"], ["B", "A"], "left"), "the outcome is 'left'"),
        ((["A", "B"], ["B"]), "second needs one entry for each of the 2 rows"),
        ((["A", "B"], ["B", "B"]), "row 2 .*both sides"),
        ((["A", "B"], ["B", None]), "row 2 .*not two items"),
        ((["Ash", "ash "], ["Elm", "Elm"]), "another spelling"),
        (("A", "B"), "first must be a list"),
        (([], []), "no rows"),
    ],
)
def test_from_pairs_refuses(arguments, message):
    with pytest.raises(ValueError, match=message):
        rb.Rankings.from_pairs(*arguments)


def test_a_fit_says_that_draws_carry_no_information_and_they_do_not():
    sides = ["A", "A", "B", "A"], ["B", "C", "C", "B"]
    with_draws = rb.fit(rb.Rankings.from_pairs(*sides, [1, 0, 1, 0.5], [3, 2, 1, 40]), "plackett-luce")
    without = rb.fit(rb.Rankings.from_pairs(*sides, [1, 0, 1, 0.5], [3, 2, 1, 0]), "plackett-luce")
    assert with_draws.log_likelihood == pytest.approx(without.log_likelihood)
    assert "Draws carry no information" in str(with_draws) and "40 of the 46" in str(with_draws)
    assert "Draws" not in str(without)


def test_scores_keep_only_their_order():
    table = pd.DataFrame({"Ash": [4.5, -2, np.nan], "Elm": [4.5, 0, 7], "Oak": [1, 100, 3]})
    assert rb.Rankings.from_scores(table, unranked="last").rows.ranks.tolist() == [[1, 1, 3], [3, 2, 1], [0, 1, 2]]
    lowest_first = rb.Rankings.from_scores(table, False, "unseen")
    assert lowest_first.rows.ranks.tolist() == [[2, 2, 1], [1, 2, 3], [0, 2, 1]]
    read = rb.read(table, columns=list(table), layout="scores", unranked="last")
    assert read.rows.ranks.tolist() == [[1, 1, 3], [3, 2, 1], [0, 1, 2]]
    with pytest.raises(ValueError, match="row 3 .*unranked="):
        rb.Rankings.from_scores(table)
    with pytest.raises(ValueError, match="'good', which is not a number"):
        rb.Rankings.from_scores([[1, "good"]])
