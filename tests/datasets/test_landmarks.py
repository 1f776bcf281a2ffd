import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from PIL import Image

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


def matched(tmp_path, files, photos, home="."):
    """The photos that get a row, when a table in `home` names `files`."""
    paths = [tmp_path / photo for photo in photos]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(path))
    marks = read(tmp_path / home, HEADER + "".join(ROW.replace("zoë/1.png", f) for f in files))
    found = match_marks(marks, paths)
    return {path.relative_to(tmp_path).as_posix(): mark.file for path, mark in found.items()}


def test_a_row_is_not_applied_to_another_days_photo(tmp_path):
    one, two = "day1/ann/1.png", "day2/ann/1.png"
    assert match_marks([Mark(one, None, None)], [Path(two)]) == {}
    assert matched(tmp_path, [one], [two]) == {}
    assert matched(tmp_path, [one, two], [two]) == {two: two}
    old = [rf"C:\shoot\{file}" for file in (one, "day2/ann/2.png")]
    assert matched(tmp_path, old, [two, "day2/ann/2.png"]) == {"day2/ann/2.png": old[1]}
    assert matched(tmp_path, ["ann/2.png", "ann/1.png"], [one, "day2/ann/2.png"], "day1") == {
        one: "ann/1.png"
    }
    # Now day1's photo exists, though it is not asked for.
    assert matched(tmp_path, [str(tmp_path / one)], [two]) == {}
    assert matched(tmp_path, [one], [two], "day2") == {}


def test_rows_follow_a_folder_that_was_renamed_moved_or_copied(tmp_path):
    photo = "new/ann/1.png"
    assert photo in matched(tmp_path, ["photos/ann/1.png"], [photo], "new")
    assert photo in matched(tmp_path, ["/home/me/photos/ann/1.png"], [photo])
    assert "flat/1.png" in matched(tmp_path, [r"C:\old\1.png"], ["flat/1.png"], "flat")
    assert len(matched(tmp_path, [r"C:\old\ann\1.png", "bob/1.png"], [photo, "new/bob/1.png"])) == 2
    copy = shutil.copytree(tmp_path / "new", tmp_path / "copy") / "ann" / "1.png"
    assert copy in match_marks([Mark(str(tmp_path / photo), None, None)], [copy])


@pytest.mark.parametrize(("mark", "delimiter"), [(".", ","), (",", ";")])
def test_the_photos_size_settles_three_decimals(tmp_path, mark, delimiter):
    def points(row, side):
        Image.new("L", (side, side)).save(tmp_path / "1.png")
        text = HEADER.replace(",yaw_deg", "") + f"1.png,{row}"
        marks = read(
            tmp_path, text.replace(",", delimiter).replace(".", mark).replace(",png", ".png")
        )
        return match_marks(marks, [tmp_path / "1.png"])[tmp_path / "1.png"].points

    assert points("188.512,200,260,200,220,280", 400)[0, 0] == 188.512
    assert points("1.204,5,12.250,5,8,14", 2000)[0, 0] == 1.204
    assert points("1.204,5,12,5,8,14", 20)[0, 0] == 1.204
    with pytest.raises(
        ValueError, match=r"line 2 has '1.788' as right_eye_x.*decimal or thousands"
    ):
        points("1.204,900,1.788,900,1.500,990", 2000)


CELEBA = "lefteye_x lefteye_y righteye_x righteye_y nose_x nose_y "
CELEBA += "leftmouth_x leftmouth_y rightmouth_x rightmouth_y"


@pytest.mark.parametrize(
    "text",
    [
        f"1\r\n{CELEBA}\r\n000001.jpg 69  109  106  113   77  142   73  152  108  154 \r\n",
        f"image_id {CELEBA}\n000001.jpg 69 109 106 113 77 142 73 152 108 154".replace(" ", ","),
    ],
)
def test_celeba_as_text_and_as_csv(tmp_path, text):
    (mark,) = read(tmp_path, text)
    assert (mark.file, mark.yaw) == ("000001.jpg", None)
    assert_allclose(mark.points, [[69, 109], [106, 113], [90.5, 153]])
