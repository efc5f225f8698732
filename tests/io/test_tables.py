import numpy as np
import pandas as pd
import pytest

import oneclass_kit as ok
from oneclass_kit.io import TableWarning

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "name,width,mass\n"
BODY = "Zoë,1.5,1200\nAl,-2,30.25\nBo,3,4\n"
VALUES = [[1.5, 1200], [-2, 30.25], [3, 4]]


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, written_as="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(written_as))
        return ok.load_table(tmp_path / "t.csv", **options)

    return write_and_load


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        "\ufeff" + (HEADER + BODY).replace("\n", "\r\n"),
        (HEADER + BODY).replace(",", "\t"),
        (HEADER + BODY).replace(",", "   "),
        (HEADER + BODY).replace(",", ";").replace(".", ","),
        (HEADER + BODY).replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        HEADER + BODY.replace("1200", '"1,200"'),
        (HEADER + BODY).replace("\n", ",\n") + ",,,\n",
        "sep=,\n" + HEADER + BODY,
        "Report,,\nRows:,3,\n,,\n" + HEADER + BODY,
        "# weighed by hand, dry, at noon\n" + HEADER + BODY,
    ],
)
def test_ordinary_spellings_give_the_same_table(load, text):
    table = load(text)
    assert table.data.tolist() == VALUES
    assert (table.columns, table.names) == (["width", "mass"], ["Zoë", "Al", "Bo"])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("header", [True, False])
def test_what_pandas_writes_is_read_back(load, seed, header):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        random.normal(size=random.integers(2, 9, 2)) * 10.0 ** random.integers(-8, 8)
    )
    sep, decimal = [(",", "."), (";", ","), ("\t", ",")][seed % 3]
    text = frame.to_csv(sep=sep, decimal=decimal, header=header, index=header and seed % 2 == 0)
    np.testing.assert_array_equal(load(text).data, frame)


def test_years_can_head_columns(load):
    assert load("land,2021,2022,2023\nA,5,7,6\nB,1,2,9\n").columns == ["2021", "2022", "2023"]


def test_what_is_left_out_is_reported(load):
    with pytest.warns(TableWarning, match="row 2.*units"):
        assert load(HEADER + ",mm,kg\n" + BODY).data.tolist() == VALUES
    with pytest.warns(TableWarning, match="row 5"):
        assert load(HEADER + BODY + "Total,2.5,1234.25\n").data.tolist() == VALUES
    with pytest.warns(TableWarning, match="column colour"):
        assert load("id,colour,x\n7,red,1\n8,blue,2\n").names == ["7", "8"]


@pytest.mark.parametrize("cell", ["", "n/a", "inf", "#DIV/0!", "about 3", "1_0"])
def test_a_bad_cell_is_named(load, cell):
    with pytest.raises(ValueError, match="Row 4, column width"):
        load(HEADER + BODY.replace("Bo,3", f"Bo,{cell}"))


def test_a_first_row_of_gaps_is_not_taken_for_units(load):
    table = load("a,b\nNA,NA\n1,2\n3,4\n", allow_missing=True)
    np.testing.assert_array_equal(table.data, [[np.nan, np.nan], [1, 2], [3, 4]])


def test_doubt_is_a_question_with_an_answer(load):
    text = "a;b\n1.234;5\n2.500;6\n"
    with pytest.raises(ValueError, match="Row 2, column a.*decimal="):
        load(text)
    assert load(text, decimal=",").data[0, 0] == 1234
    assert load(HEADER + BODY, "cp1252", encoding="cp1252").names[0] == "Zoë"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no rows"), (HEADER, "no rows"), (HEADER + BODY + "Cy,1", "Row 5 has 2 cells")],
)
def test_a_broken_file_says_why(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load(text)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(ValueError, match="100 MB"):
        ok.load_table(tmp_path / "t.csv")


def test_columns_are_chosen_by_name_or_position():
    frame = pd.DataFrame(VALUES, columns=["Width", "mass"], index=list("abc"))
    table = ok.load_table(frame, columns=[-1, "width"])
    assert table.data.tolist() == [row[::-1] for row in VALUES]
    assert table.names == list("abc")
    with pytest.raises(ValueError, match="The columns are Width, mass"):
        ok.load_table(frame, columns=["depth"])
