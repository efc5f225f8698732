import numpy as np
import pytest

from oneclass_kit.experiments import recorded
from oneclass_kit.experiments.frames import RECORDED


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDED.glob("*.csv")))
def test_a_recorded_table_holds_numbers_under_distinct_names(name):
    table = recorded(name)
    assert table.index.is_unique and all(table.index.names)
    assert np.isfinite(table.to_numpy(float)).any(axis=1).all()


def test_a_wrong_name_is_answered_with_the_right_ones():
    with pytest.raises(ValueError, match="ethz-ap.*web-paper"):
        recorded("../musk1")


@pytest.mark.parametrize("name", ["Applelogos", "Bottles"])
def test_the_tables_that_hold_the_repaired_recipes_ap_agree(name):
    ap = recorded("ethz-ap").loc[(name, "RPCA"), "AP, 101 steps"]
    assert recorded("ethz-curves").loc[name, "RPCA"].mean() == pytest.approx(ap, abs=0.002)
    assert recorded("ethz-repairs")[f"{name}, added in turn"].iloc[-1] == pytest.approx(
        ap, abs=0.002
    )
