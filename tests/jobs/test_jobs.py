import numpy as np
import pandas as pd
from PIL import Image

import oneclass_kit as ok


def test_a_table_has_its_spike_removed_and_its_gap_filled(tmp_path):
    clean = np.outer(np.linspace(1, 2, 30), np.linspace(1, 2, 20))
    frame = pd.DataFrame(clean).add_prefix("day ").assign(name=[f"s{i}" for i in range(30)])
    frame.iloc[3, 4], frame.iloc[5, 6] = 50, np.nan
    frame.to_csv(tmp_path / "in.csv", index=False)
    ok.split_low_rank(tmp_path / "in.csv").export(tmp_path / "out")
    low_rank = pd.read_csv(tmp_path / "out" / "low_rank.csv", index_col="name")
    np.testing.assert_allclose(low_rank, clean, atol=1e-2)
    assert pd.read_csv(tmp_path / "out" / "sparse.csv").iloc[3, 4] > 45


def test_a_folder_of_frames_gives_its_background(tmp_path):
    background = np.random.default_rng(0).integers(0, 200, (20, 30), np.uint8)
    (tmp_path / "in").mkdir()
    for number in range(15):
        frame = background.copy()
        frame[8:12, 2 * number : 2 * number + 2] = 255
        Image.fromarray(frame).save(tmp_path / "in" / f"{number}.png")
    split = ok.split_low_rank(tmp_path / "in")
    split.export(tmp_path / "out")
    assert np.abs(ok.load_frames(tmp_path / "out" / "low_rank").frames * 255 - background).max() < 2
    assert (split.sparse[10, 8:12, 20:22] > 0.2).all()
    assert split._repr_png_().startswith(b"\x89PNG")
