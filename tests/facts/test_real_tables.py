"""Every fact that is shown of some real tables, recomputed in pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from critickit.data.contrast import contrast
from critickit.data.facts import Values
from critickit.data.reading import read
from tests.facts.oracle import Careful, confirm_figures
from tests.facts.screens import CHECKS, real_table

TABLES = """
    AER/CASchools AER/Affairs carData/Salaries carData/TitanicSurvival datasets/airquality
    datasets/ChickWeight datasets/ToothGrowth dplyr/starwars drc/acidiq gapminder/gapminder
    ggplot2/diamonds ggplot2/economics ggplot2/mpg ggplot2/msleep ggplot2/txhousing ISLR/Credit
    MASS/birthwt MASS/survey nlme/Spruce nycflights13/planes openintro/president
    palmerpenguins/penguins survival/lung survival/pbc Ecdat/Housing MASS/Cars93 ISLR/Hitters
    carData/Prestige datasets/mtcars dslabs/murders ggplot2/midwest HistData/GaltonFamilies
    lme4/sleepstudy MASS/Boston reshape2/tips Stat2Data/Marathon openintro/solar wooldridge/injury
"""


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize("name", TABLES.split())
def test_pandas_confirms_every_fact(name):
    frame = real_table(name, most=200)
    assert sum(check(frame) for check in CHECKS) > 0


def test_the_check_notices_a_false_fact_other_rows_and_a_stray_figure():
    frame, every = pd.DataFrame({"x": [1.0, 2, 3, 7, 8, 30]}), np.arange(6)
    table, whole = Careful(frame), Values(read(frame).column("x"), every)
    said = contrast(whole.take(every[3:]), whole)
    table.confirm_statement(said, every[3:], every)
    for wrong, rows in [
        (replace(said, own=(replace(said.own[0], value=7.5),)), every[3:]),
        (said, every[2:]),
    ]:
        with pytest.raises(AssertionError):
            table.confirm_statement(wrong, rows, every)
    with pytest.raises(AssertionError):
        confirm_figures("median 8.1, against 5", [8.0, 5.0])
