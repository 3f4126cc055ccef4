"""The data that the package carries or fetches, and the command that analyses them."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pooch
import pytest

import rankbook as rb


def test_carried_data_equal_the_files(shared):
    tables = shared / "data" / "tables"
    for data, name in [(rb.datasets.political_goals(), "croon_political_goals"), (rb.datasets.leisure(), "leisure")]:
        ours, table = data.ranks.join(data.judges).assign(count=data.counts), pd.read_csv(tables / f"{name}.csv")
        assert sorted(ours[table.columns].to_numpy().tolist()) == sorted(table.to_numpy().tolist())
    regions = rb.datasets.sushi(folder=shared / "data" / "sushi3-2016").groupby("region")
    assert {
        name: data.ranks.sum().to_dict() for name, data in regions.items()
    } == rb.datasets.sushi_rank_sums().T.to_dict()


def test_sushi_is_read_from_a_downloaded_archive(tmp_path, monkeypatch):
    archive = tmp_path / "sushi3-2016.zip"
    with ZipFile(archive, "w") as simulated:
        simulated.writestr("sushi3-2016/sushi3a.5000.10.order", "10 1\n0 10 7 0 1 2 3 4 5 6 8 9\n")
        simulated.writestr("sushi3-2016/sushi3.udata", "1\t1\t2\t300\t0\t0\t1\t0\t0\t0\t0\n")
    monkeypatch.delenv("RANKBOOK_SUSHI")
    monkeypatch.setattr(pooch, "retrieve", lambda *arguments: str(archive))
    for data in (rb.datasets.sushi(), rb.datasets.sushi(folder=tmp_path)):
        assert data.ranks.loc[0, ["fatty tuna", "shrimp"]].tolist() == [1, 2] and data.judges.region[0] == "West"


def test_a_missing_download_says_what_to_get_and_where_to_put_it(tmp_path, monkeypatch):
    def offline(*arguments):
        raise ConnectionError

    monkeypatch.delenv("RANKBOOK_SUSHI")
    monkeypatch.setattr(pooch, "retrieve", offline)
    for folder in (None, tmp_path):
        with pytest.raises(FileNotFoundError, match=r"https://\S+sushi3-2016.zip and put it"):
            rb.datasets.sushi(folder=folder)


def test_a_download_with_other_contents_names_the_checksum(tmp_path, monkeypatch):
    def serve_a_page(downloader, url, output_file, pooch):
        Path(output_file).write_text("<html>Please log in</html>")

    monkeypatch.delenv("RANKBOOK_SUSHI")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", serve_a_page)
    with pytest.raises(ValueError, match="checksum 4f8bbf3a"):
        rb.datasets.sushi()
    assert list(tmp_path.iterdir()) == []


def test_the_command_prints_both_analyses():
    command = [sys.executable, "-X", "utf8", "-m", "rankbook"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    for figure in ["1458.81", "18502.01", "2088.12", "11.396", "11.533", "12670.74", "-6281.304", "12670.82"]:
        assert figure in printed
