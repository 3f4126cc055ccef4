"""The real data sets that sit beside the checkout, by the names that the table of peers' fits uses."""

from functools import cache

import pandas as pd

import rankbook as rb

N_ITEMS = {"msmix_sports": 8, "msmix_read_genres": 11, "msmix_beers": 20, "beans": 10, "potato_visual": 20}


@cache
def load(shared, name):
    if name.startswith("sushi"):
        sushi = rb.datasets.sushi(folder=shared / "data" / "sushi3-2016")
        return sushi.restrict(sushi.items[: int(name[5:] or 10)])
    table = pd.read_csv(shared / "data" / "tables" / f"{name}.csv")
    ranks = table.iloc[:, : N_ITEMS.get(name, -1)]
    return rb.Rankings.from_ranks(ranks, counts=table.get("count"), unranked="unseen" if name == "beans" else "last")
