import random
from contextlib import suppress

import numpy as np

from xlregress.errors import UserError
from xlregress.files.contents import contents_as_fitted, contents_to_fit
from xlregress.files.tables import read_table
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.options import read_options
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import SeriesOptions, TableOptions

CELLS = [
    "",
    "",
    "",
    "",
    "y",
    "y",
    "a",
    "year",
    "month",
    "date",
    "time",
    "Total",
    "Mean",
    "SD",
    "合計",
    "NA",
    "#REF!",
    "12 m",
    "# note",
    "1:10",
    "1.234",
    "1,5",
    "(1)",
    "999",
    "2023",
    "2024",
    "Jan",
    "Q1",
    "2024-01-05",
    "13/01/2024",
    "2021-W05",
    "1.2K",
    "$3",
    "0",
    "1",
    "2",
    "1e300",
    "1e99",
]
OPTIONS = ["", "", "", "as_is=yes", "headers=yes", "headers=no", "skip_rows=2-3", "fill_down=1", "missing=999"]


def any_text(pick):
    width, share = pick.randint(1, 5), pick.choice([0, 0.03, 0.2, 1])
    columns = [pick.choice([pick.random, lambda: pick.randint(1, 4), lambda: pick.choice(CELLS)]) for _ in range(width)]
    rows = [[pick.choice(CELLS) for _ in range(width)] for _ in range(pick.randint(0, 3))]
    rows += [
        [pick.choice(CELLS) if pick.random() < share else draw() for draw in columns]
        for _ in range(pick.randint(0, 12))
    ]
    rows += [[pick.choice(CELLS) for _ in range(pick.randint(0, width))] for _ in range(pick.randint(0, 3))]
    delimiter = pick.choice(",,;\t ")
    return "\n".join(delimiter.join(map(str, row)) for row in rows)


def read_every_way(path, y, typed, gaps):
    with suppress(UserError):
        options = read_options(f"{typed}; {gaps}", TableOptions)
        data = Dataset.from_table(
            read_table(path, y, contents=lambda top: contents_to_fit(top, y, options)), y, options
        )
        assert np.isfinite(data.y).all()
        assert np.isnan(data.x).any(axis=0).tolist() == [each.gaps for each in data.blueprint.predictors]
        assert len(data.every_row().x) == len(data.spread(data.y))
        new_x = read_table(path, data.blueprint.predictors[0].name, contents=lambda top: contents_as_fitted(top, data))
        data.blueprint.known_rows(new_x, options)
    with suppress(UserError):
        series = Series.from_table(
            read_table(path, y, needs_several=False), y, None, read_options(typed, SeriesOptions)
        )
        assert np.isfinite(series.values).all()


def test_any_text_gives_data_or_a_reason(tmp_path):
    for seed in range(400):
        pick = random.Random(seed)
        (path := tmp_path / "a.csv").write_text(any_text(pick), "utf-8")
        with np.errstate(all="ignore"):
            read_every_way(path, pick.choice(["y", "1", "2"]), pick.choice(OPTIONS), pick.choice(["", "gaps=fill"]))
