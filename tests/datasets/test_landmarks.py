from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from fhlib.datasets.landmarks import Mark, match_marks, read_landmarks

HEADER = "file,left_eye_x,left_eye_y,right_eye_x,right_eye_y,mouth_x,mouth_y,yaw_deg\n"
ROW = "zoë/1.png,0.25,0.4,0.75,0.4,0.5,0.8,-12.5\n"
CLEAN = HEADER + ROW
EUROPEAN = CLEAN.replace(",", ";").replace("0.", "0,").replace("12.", "12,")


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return read_landmarks(tmp_path / "table.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (EUROPEAN, "cp1252"),
        ("sep=;\n" + EUROPEAN, "utf-8"),
        ("My faces,,\n\n" + HEADER + ",,,,\n" + ROW + "\nThe end\n", "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (HEADER.title().replace("_", " ") + ROW, "utf-8"),
        (CLEAN.replace("\n", ",,\n"), "utf-8"),
        (f"note,{HEADER}" + f'"tall, dark",{ROW}', "utf-8"),
        (CLEAN.replace("-", "−").replace("0.25", "25%").replace("0.75", "7.5E-01"), "utf-8"),
        (CLEAN + CLEAN, "utf-8"),
    ],
)
def test_the_same_table_however_it_was_saved(tmp_path, text, encoding):
    (mark,) = read(tmp_path, text, encoding)
    assert (mark.file, mark.yaw) == ("zoë/1.png", -12.5)
    assert_allclose(mark.points, [[0.25, 0.4], [0.75, 0.4], [0.5, 0.8]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "header row"),
        (HEADER, "no landmarks"),
        (CLEAN.replace("mouth_y", "chin"), "header row"),
        (CLEAN.replace("yaw_deg", "mouth_x"), "mouth_x twice"),
        (CLEAN.replace("0.8", "n/a"), "line 2 has 'n/a' as mouth_y"),
        (CLEAN.replace("0.8", ""), "line 2 has '' as mouth_y"),
        (CLEAN.replace("0.8", '"1,234"'), "decimal or thousands"),
        (EUROPEAN.replace("0,8", "1.234"), "decimal or thousands"),
        (CLEAN.replace("0.8", "0,8"), "more cells"),
        (CLEAN + ROW.replace("0.8", "0.9"), "line 3 gives zoë/1.png other values"),
    ],
)
def test_a_doubtful_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=rf"table\.csv: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize("file", ["zoë/1.png", "./zoe\u0308/1.png", r"C:\old\ZOË\1.PNG"])
def test_a_row_finds_its_photo_as_any_system_spells_it(file):
    mark = Mark(file, None, None)
    photos = [Path("set/ann/1.png"), Path("set/zoë/1.png")]
    assert match_marks([mark], photos) == {photos[1]: mark}
    assert match_marks([mark], photos[:1]) == {}


def test_a_row_that_fits_two_photos_is_refused():
    with pytest.raises(ValueError, match="fits both"):
        match_marks([Mark("1.png", None, None)], [Path("ann/1.png"), Path("bob/1.png")])
