import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oneclass_kit as ok


@pytest.fixture
def parts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "name": [f"part {i}" for i in range(200)],
            "mass_g": rng.normal(5000, 300, 200),
            "bore_m": rng.normal(0.02, 0.0001, 200),
            "batch_size": 12.0,
        }
    )
    frame.loc[7, "bore_m"] = 0.021
    frame.loc[9, "mass_g"] = 5e9
    return frame


def test_finds_faults_in_small_and_large_units(parts):
    found = ok.find_outliers(parts)
    worst = found.outliers.head(2)
    assert list(worst["name"]) == ["part 9", "part 7"]
    assert list(worst["most_unusual"]) == ["mass_g", "bore_m"]
    assert len(found.outliers) == found.is_outlier.sum() <= 10


def test_units_do_not_matter(parts):
    converted = parts.assign(bore_m=parts["bore_m"] * 1e9, mass_g=parts["mass_g"] / 453 + 32)
    assert_allclose(ok.find_outliers(converted).scores, ok.find_outliers(parts).scores, atol=1e-5)


def test_a_file_round_trips_and_is_never_overwritten(parts, tmp_path):
    parts.to_csv(tmp_path / "parts.csv", index=False)
    found = ok.find_outliers(tmp_path / "parts.csv")
    found.to_csv(tmp_path / "found.csv")
    written = pd.read_csv(tmp_path / "found.csv")
    assert written["name"][0] == "part 9" and len(written) == 200
    with pytest.raises(FileExistsError):
        found.to_csv(tmp_path / "parts.csv", overwrite=True)


def test_text_stays_text(parts, tmp_path):
    parts.loc[[7, 9], "name"] = ["<b>bold</b>", "=1+1"]
    found = ok.find_outliers(parts)
    assert "&lt;b&gt;bold" in found._repr_html_()
    found.to_csv(tmp_path / "found.csv")
    assert pd.read_csv(tmp_path / "found.csv")["name"][0] == "'=1+1"


def test_the_tables_own_score_column_survives(parts):
    table = ok.find_outliers(parts.rename(columns={"mass_g": "score"})).table()
    assert table["score"].iloc[0] == 5e9 and table["svdd_score"].iloc[0] < 0


@pytest.mark.parametrize("scale", [True, False])
def test_missing_cells_are_refused_unless_allowed(parts, scale):
    parts.loc[3, "mass_g"] = np.nan
    with pytest.raises(ValueError, match="mass_g"):
        ok.find_outliers(parts, scale=scale)
    found = ok.find_outliers(parts, scale=scale, allow_missing=True)
    assert found.is_outlier[9] and not found.is_outlier[3]


def test_a_short_table_warns_and_still_ranks(parts):
    with pytest.warns(UserWarning, match="raise nu"):
        assert list(ok.find_outliers(parts[:12]).order[:2]) == [9, 7]
    with pytest.raises(ValueError, match="3 rows"):
        ok.find_outliers(parts[:2])


@pytest.mark.parametrize("shape", [(60, 3), (60, 15), (100, 15), (1000, 5)])
def test_a_gross_error_is_flagged_in_small_tables_too(shape):
    data = np.random.default_rng(1).normal(size=shape)
    data[4, 0] = 12
    found = ok.find_outliers(data)
    assert found.is_outlier[4] and found.order[0] == 4
