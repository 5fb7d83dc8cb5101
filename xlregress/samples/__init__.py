"""The sample workbooks. Each is built in the caller's language, but the article's has both."""

from pathlib import Path

from xlregress.files.xlsx_writer import write_workbook
from xlregress.host import calling_from
from xlregress.samples import article, cities, experiments, prices, sales, walkthrough

SAMPLES = {
    "svr_article.xlsx": article.sheets,
    "svr_walkthrough.xlsx": walkthrough.sheets,
    "next_experiments.xlsx": experiments.sheets,
    "ols_cities.xlsx": cities.sheets,
    "forecast_sales.xlsx": sales.sheets,
    "ar_prices.xlsx": prices.sheets,
}
FILE_NAMES = tuple(SAMPLES)


def write_samples(folder: Path | str, replace: bool = True) -> list[Path]:
    """Under the `FILE_NAMES`. Makes the folder if need be."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = [Path(folder, name) for name in FILE_NAMES]
    with calling_from(date1904=False):
        for path in paths:
            write_workbook(SAMPLES[path.name](), path, replace)
    return paths
