"""Flat folders, whose people come from `people=`."""

import re
import shutil

import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import fhlib
from fhlib.datasets.people import read_people

NAMES = [f"{person}-{number:02}.png" for person in (1, 2, 3, 4) for number in (1, 2)]
CLEAN = "file,person\na.jpg,Zoë\nb c.jpg,7\n"


@pytest.fixture
def flat(orl, tmp_path):
    (tmp_path / "flat").mkdir()
    for name, photo in zip(NAMES, orl.photos[::5], strict=False):
        Image.fromarray(photo.read()).save(tmp_path / "flat" / name)
    return tmp_path / "flat"


def test_without_people_the_refusal_gives_the_choices(flat):
    with pytest.raises(ValueError, match=r'subfolder.*people="one-photo-each".*pattern.*table'):
        fhlib.load_faces(flat)


def test_one_photo_each(flat):
    faces = fhlib.load_faces(flat, people="one-photo-each")
    assert list(faces.subjects) == NAMES
    task = fhlib.frontal_task(faces)
    assert (len(task.train), len(task.test)) == (6, 2)
    assert_array_equal(task.test.files, task.test_subjects)
    shutil.copy(flat / "1-01.png", flat / "5-01.png")
    with pytest.raises(ValueError, match=r"1-01\.png and 5-01\.png"):
        fhlib.load_faces(flat, people="one-photo-each")


@pytest.mark.parametrize("pattern", [r"^(\d+)", r"(\d)-\d\d\.png", re.compile(r"(.*)-")])
def test_a_pattern(flat, pattern):
    (flat / "1-02.png").rename(flat / "01-02.png")
    (flat / "4-02.png").rename(flat / "cover.png")
    with pytest.warns(UserWarning, match=r"cover\.png: people= does not say"):
        faces = fhlib.load_faces(flat, people=pattern)
    assert [len(photos) for photos in faces.by_subject().values()] == [2, 2, 2, 1]


def test_celebas_own_tables_on_a_part_of_it(flat, tmp_path):
    rows = [f"{name} {2880 + int(name[0])}" for name in [*NAMES, "9-01.png"]]
    (flat / "identity_CelebA.txt").write_text("\n".join(rows))
    columns = [f"{part}_{axis}" for part in ("lefteye", "righteye", "nose") for axis in "xy"]
    columns += [f"{side}mouth_{axis}" for side in ("left", "right") for axis in "xy"]
    rows = [f"{name} 27  50  63  50   45  70   35  88  55  88" for name in NAMES]
    (tmp_path / "points.txt").write_text("\n".join(["8", " ".join(columns), *rows]))
    table = str(flat / "identity_CelebA.txt")
    faces = fhlib.load_faces(flat, tmp_path / "points.txt", people=table)
    assert (list(faces.by_subject()), faces.skipped) == (["2881", "2882", "2883", "2884"], [])
    assert_array_equal(faces.photos[0].landmarks, [[27, 50], [63, 50], [45, 88]])


def test_spellings_of_one_name_are_one_person(flat, tmp_path):
    names = ["Ann Lee", "ann  lee\u200b", "Zo\u00eb", "zoe\u0308", "7", "007", "8.0", "8"]
    rows = [f"{file},{name}" for file, name in zip(NAMES, names, strict=True)]
    (tmp_path / "who.csv").write_text("\n".join(rows), "utf-8")
    faces = fhlib.load_faces(flat, people=tmp_path / "who.csv")
    assert list(faces.by_subject()) == ["Ann Lee", "Zoë", "7", "8.0"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (
            "Who is who,\n\n" + CLEAN.replace("file,person", "File name, Identity") + ",\nEnd",
            "utf-8",
        ),
        ("age,subject,image_id\n30,Zoë,a.jpg\n40,7,b c.jpg", "utf-8"),
        ("who,picture\nZoë,a.jpg\n7,b c.jpg", "utf-8"),
        ('a.jpg   Zoë \n"b c.jpg" 7\n', "utf-8"),
        (CLEAN + CLEAN, "utf-8"),
    ],
)
def test_the_same_table_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "who.csv").write_bytes(text.encode(encoding))
    assert read_people(tmp_path / "who.csv") == {"a.jpg": "Zoë", "b c.jpg": "7"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "header row"),
        ("a.jpg,7,1\nb.jpg,8,0", "header row"),
        ("file,person\n", "no rows"),
        (CLEAN.replace("7", ""), "line 3 gives no person"),
        (CLEAN.replace("7", "N/A"), "line 3 gives no person"),
        (CLEAN.replace("7", "#REF!"), "line 3 gives no person"),
        (CLEAN + "a.jpg,Ann", r"line 4 gives a\.jpg a second person"),
        ("a.jpg 7\nb c.jpg 8", "line 2 has more cells"),
    ],
)
def test_a_doubtful_table_names_the_cause(tmp_path, text, cause):
    (tmp_path / "who.csv").write_text(text, "utf-8")
    with pytest.raises(ValueError, match=rf"who\.csv: .*{cause}"):
        read_people(tmp_path / "who.csv")


@pytest.mark.parametrize(
    ("people", "cause"),
    [
        ("one photo each", "0 groups.*one-photo-each"),
        (r"(\d)-(\d+)", "2 groups"),
        ("(", "faulty pattern"),
        (r"(\d-\d+)", "finds nobody twice"),
        (r"(\d)_", r"fits no photo.*1-01\.png"),
        ("gone.csv", r"gone\.csv: No such file"),
        (["ann"], "people is a list"),
    ],
)
def test_people_that_cannot_be_meant_are_refused(flat, people, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        fhlib.load_faces(flat, people=people)


def test_a_named_set_takes_no_people():
    with pytest.raises(ValueError, match="knows its people"):
        fhlib.load_faces("orl", people="one-photo-each")
