"""The data that the package carries or fetches, and the command that analyses them."""

import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pooch
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

import rankbook as rb

FILES = {
    "potatoes": "potato_visual.rda",
    "potato_weights": "potato_true_ranking.rda",
    "beans": "beans.rda",
    "pudding": "pudding.rda",
    "nascar": "nascar.rda",
    "formula_one": "00052-00000071.soi",
    "apa": "00028-00000001.soi",
    "dublin_west": "00001-00000002.soi",
    "llm_duels": "llmfao.csv",
}


@pytest.fixture
def tables(shared):
    return lambda name: pd.read_csv(shared / "data" / "tables" / f"{name}.csv")


@pytest.fixture
def originals(shared):
    return shared / "data" / "originals"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A dict from address to content that stands for the web. No folder is named, and tmp_path is the cache."""
    pages = {}

    def serve(downloader, url, output_file, pooch):
        if url not in pages:
            raise ConnectionError(url)
        Path(output_file).write_bytes(pages[url])

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", serve)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
    monkeypatch.delenv("RANKBOOK_SUSHI")
    monkeypatch.delenv("RANKBOOK_DATA")
    return pages


def test_the_public_names_are_the_data_sets():
    others = {"political_goals", "leisure", "sushi_rank_sums", "sushi", "sushi_features", "skip_when_offline"}
    assert set(rb.datasets.__all__) == {*others, *FILES}


def test_sushi_attributes_and_features_agree_with_the_files_description(shared):
    judges, features = rb.datasets.sushi().judges, rb.datasets.sushi_features("b")
    assert (
        judges.shape == (5000, 11) and (judges["moved"] == (judges["prefecture"] != judges["current_prefecture"])).all()
    )
    for prefix in ("", "current_"):
        homes = judges.groupby(f"{prefix}prefecture")[[f"{prefix}district", f"{prefix}region"]].first()
        assert homes.loc[["Tokyo", "Osaka"]].to_numpy().tolist() == [["Kanto and Shizuoka", "East"], ["Kinki", "West"]]
    assert tuple(features.index) == rb.datasets.sushi("b").items
    ten = rb.datasets.sushi_features()
    assert tuple(ten.index) == rb.datasets.sushi().items and ten.loc["fatty tuna"].equals(features.loc["toro"])
    assert (
        ten.index[ten["roll"]].tolist() == ["tuna roll", "cucumber roll"] and ten["lightness"].idxmin() == "fatty tuna"
    )
    assert ten.loc[["egg", "salmon roe"], "kind"].tolist() == ["egg", "roe"]


def test_carried_data_equal_the_files(shared):
    tables = shared / "data" / "tables"
    for data, name in [(rb.datasets.political_goals(), "croon_political_goals"), (rb.datasets.leisure(), "leisure")]:
        ours, table = data.ranks.join(data.judges).assign(count=data.counts), pd.read_csv(tables / f"{name}.csv")
        assert sorted(ours[table.columns].to_numpy().tolist()) == sorted(table.to_numpy().tolist())
    regions = rb.datasets.sushi(folder=shared / "data" / "sushi3-2016").groupby("region")
    assert {
        name: data.ranks.sum().to_dict() for name, data in regions.items()
    } == rb.datasets.sushi_rank_sums().T.to_dict()


def test_potatoes(tables):
    data, truth = rb.datasets.potatoes(), rb.datasets.potato_weights()
    assert data.ranks.to_dict("list") == tables("potato_visual").to_dict("list")
    assert truth.to_dict() == tables("potato_true_ranking").iloc[0].to_dict()
    footrules = (data.ranks - truth).abs().sum(axis=1, skipna=False)
    assert footrules.tolist() == [22, 24, 32, 14, 36, 24, 14, 28, 34, 24, 30, 24]  # as in BayesMallows


def test_beans(tables):
    data, table = rb.datasets.beans(), tables("beans")
    assert data.n_judges == 842 and set(data.unranked) == {"unseen"}
    ours = data.ranks.join(data.judges.astype({"season": str, "planting_date": str}))
    pd.testing.assert_frame_equal(ours, table, check_dtype=False, check_column_type=False)


def test_nascar(tables):
    data = rb.datasets.nascar()
    finishes = data.to_long()[["judge", "rank", "item"]].to_numpy().tolist()
    assert sorted(finishes) == tables("nascar")[["race", "position", "driver"]].to_numpy().tolist()
    hunters = data.restrict(data.items[:83])
    assert rb.fit(hunters, "plackett-luce").log_likelihood == pytest.approx(-4191.097285, abs=1e-4)


def test_pudding(tables):
    data = rb.datasets.pudding()
    assert set(data.unranked) == {"unseen"}
    ranks = data.ranks
    for i, j, _, *counts in tables("pudding").to_numpy():
        lead = ranks[f"brand {j}"] - ranks[f"brand {i}"]
        assert [data.counts[lead == gap].sum() for gap in (1, -1, 0)] == counts

    pairs = np.nonzero(ranks.notna().to_numpy())[1].reshape(-1, 2)
    first, second = np.take_along_axis(ranks.to_numpy(), pairs, axis=1).T
    outcome = np.array([first < second, first > second, first == second])

    def davidson(parameters):
        scores = parameters[pairs].T
        logits = np.vstack([scores, parameters[-1] + scores.mean(axis=0)])
        return -((logits - logsumexp(logits, axis=0)) * outcome * data.counts).sum()

    assert minimize(davidson, np.zeros(7)).fun == pytest.approx(809.709510, abs=1e-4)


def test_llm_duels(originals):
    data, table = rb.datasets.llm_duels(), pd.read_csv(originals / "llmfao.csv")
    assert data.judges.nunique().to_dict() == {"worker": 124, "prompt": 13, "pair": 2139, "left": 59, "right": 59}
    assert set(data.unranked) == {"unseen"}
    ranks, sides = data.ranks, data.judges[["left", "right"]].to_numpy()
    left, right = (ranks.to_numpy()[np.arange(len(data)), ranks.columns.get_indexer(side)] for side in sides.T)
    assert np.select([left < right, left > right], ["left", "right"], "tie").tolist() == table.winner.tolist()
    half_wins = np.concatenate([1 + right - left, 1 + left - right])
    doubled = rb.Rankings.from_orderings(np.vstack([sides, sides[:, ::-1]]), counts=half_wins, unranked="unseen")
    assert rb.fit(doubled, "plackett-luce").log_likelihood / 2 == pytest.approx(-5743.38172, abs=1e-3)


@pytest.mark.usefixtures("shared")
def test_formula_one():
    data = rb.datasets.formula_one()
    assert (data.n_judges, data.n_items) == (17, 23) and set(data.kinds) == {"subset"}
    assert set(data.ranks.count(axis=1)) == {20}
    wins = {"Hamilton": 11, "Bottas": 2, "Max Verstappen": 2, "Gasly": 1, "Perez": 1}
    assert data.ranks.idxmin(axis=1).value_counts().to_dict() == wins


def test_apa(originals):
    data = rb.datasets.apa()
    assert (data.n_judges, len(data), data.notes) == (18723, 292, ()) and set(data.kinds) == {"complete", "top-q"}
    first_choices = dict.fromkeys(data.items, 0)
    for count, candidate in re.findall(r"(?m)^(\d+): (\d)", (originals / FILES["apa"]).read_text()):
        first_choices[f"Candidate {candidate}"] += int(count)
    assert (data.counts @ (data.ranks == 1)).tolist() == list(first_choices.values())


@pytest.mark.usefixtures("shared")
def test_dublin_west():
    data = rb.datasets.dublin_west()
    assert (data.n_judges, len(data), data.notes) == (29988, 10335, ()) and set(data.kinds) == {"complete", "top-q"}
    borda = data.counts @ (9 - data.ranks).fillna(0).to_numpy()
    assert borda.tolist() == [57603, 110958, 88294, 115308, 125852, 61370, 86893, 14510, 92049]  # as in pref_voting
    assert data.items[borda.argmax()] == "Brian Lenihan F.F."


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", FILES)
def test_a_file_is_downloaded_once_from_its_pinned_address(name, originals, server, tmp_path):
    sources = pd.read_csv(originals / "sources.csv")
    (row,) = sources[sources.file.str.endswith(FILES[name])].itertuples()
    url = f"https://raw.githubusercontent.com/{row.repository}/{row.commit}/{row.path}".replace(" ", "%20")
    server[url] = (originals / row.file).read_bytes()
    load = getattr(rb.datasets, name)
    downloaded = load()
    server.clear()
    assert [path.name for path in tmp_path.iterdir()] == [FILES[name]]
    assert str(downloaded) == str(load()) == str(load(folder=(originals / row.file).parent))


def test_a_damaged_cache_is_downloaded_again(originals, server, tmp_path):
    server[rb.datasets._APA.url] = (originals / FILES["apa"]).read_bytes()
    (tmp_path / FILES["apa"]).write_text("cut short")
    assert rb.datasets.apa().n_judges == 18723


@pytest.mark.parametrize(("name", "file"), [*FILES.items(), ("sushi", "sushi3-2016.zip")])
def test_a_missing_file_says_what_to_get_and_where_to_put_it(name, file, server, tmp_path):
    for folder, place in [(None, tmp_path), (tmp_path / "mine", tmp_path / "mine")]:
        with pytest.raises(FileNotFoundError, match=rf"https://\S+/{file} and put it") as caught:
            getattr(rb.datasets, name)(folder=folder)
        assert str(place) in str(caught.value)


def test_named_folders_are_searched_in_turn_and_stop_the_download(originals, server, tmp_path, monkeypatch):
    server[rb.datasets._APA.url] = (originals / FILES["apa"]).read_bytes()
    folders = [tmp_path, originals, originals.parent / "sushi3-2016"]
    monkeypatch.setenv("RANKBOOK_DATA", os.pathsep.join(map(str, folders)))
    assert (rb.datasets.apa().n_judges, rb.datasets.sushi().n_judges) == (18723, 5000)
    with pytest.raises(FileNotFoundError):
        rb.datasets.apa(folder=tmp_path)
    monkeypatch.setenv("RANKBOOK_SUSHI", str(tmp_path))
    with pytest.raises(FileNotFoundError):
        rb.datasets.sushi()
    monkeypatch.setenv("RANKBOOK_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="RANKBOOK_DATA"):
        rb.datasets.apa()


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_names_the_checksum(name, tmp_path):
    (tmp_path / FILES[name]).write_text("<html>Please log in</html>")
    with pytest.raises(ValueError, match=f"{FILES[name]} does not have the SHA-256 checksum"):
        getattr(rb.datasets, name)(folder=tmp_path)


def test_a_download_with_other_contents_names_the_checksum(server, tmp_path):
    server["https://www.kamishima.net/asset/sushi3-2016.zip"] = b"<html>Please log in</html>"
    with pytest.raises(ValueError, match="checksum 4f8bbf3a"):
        rb.datasets.sushi()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("shared")
def test_only_the_r_files_need_rdata(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(ImportError, match="pip install rdata"):
        rb.datasets.beans()
    assert rb.datasets.apa().n_items == 5


@pytest.mark.usefixtures("server")
def test_sushi_is_read_from_a_downloaded_archive(tmp_path, monkeypatch):
    archive = tmp_path / "sushi3-2016.zip"
    with ZipFile(archive, "w") as simulated:
        simulated.writestr("sushi3-2016/sushi3a.5000.10.order", "10 1\n0 10 7 0 1 2 3 4 5 6 8 9\n")
        simulated.writestr("sushi3-2016/sushi3.udata", "1\t1\t2\t300\t0\t0\t1\t0\t0\t0\t0\n")
    monkeypatch.setattr(pooch, "retrieve", lambda *arguments: str(archive))
    for data in (rb.datasets.sushi(), rb.datasets.sushi(folder=tmp_path), rb.datasets.sushi(folder=archive)):
        assert data.ranks.loc[0, ["fatty tuna", "shrimp"]].tolist() == [1, 2] and data.judges.region[0] == "West"


def test_the_command_prints_both_analyses():
    command = [sys.executable, "-X", "utf8", "-m", "rankbook"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    for figure in ["1458.81", "18502.01", "2088.12", "11.396", "11.533", "12670.74", "-6281.304", "12670.82"]:
        assert figure in printed
