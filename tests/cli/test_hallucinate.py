import csv

import numpy as np
import pytest
from PIL import Image, ImageFile
from skimage import data

import fhlib
from fhlib.cli import batch, main, sheet
from fhlib.datasets.landmarks import POINTS
from fhlib.imaging.saving import is_own_result

EYE = np.array([203, 101])  # in scikit-image's portrait


def run(*arguments):
    return main(["hallucinate", *map(str, arguments), "--method", "lcr"])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_with_a_table(people, tmp_path, capsys):
    (people / "ann" / "1.png").write_bytes(b"")
    (people / "bob" / "1.png").rename(people / "bob" / "new.png")
    (people / ".DS_Store").touch()
    assert run(people, "--out", tmp_path / "out", "--landmarks", people / "landmarks.csv") == 1
    skipped, empty, unmarked = capsys.readouterr().err.splitlines()
    assert ".DS_Store" in skipped
    assert empty.endswith("1.png: the file is empty")
    assert "new.png: no row" in unmarked
    assert len(contents(tmp_path / "out")) == 10
    assert fhlib.read_image(tmp_path / "out" / "zoë" / "2.png").shape == (80, 80)


def test_nothing_is_overwritten_and_a_rerun_adds_nothing(pose, tmp_path):
    inputs = [tmp_path / "face.png", tmp_path / "face.bmp"]
    for path, face in zip(inputs, pose.test_lr, strict=False):
        Image.fromarray(np.rint(255 * face).astype(np.uint8)).save(path)
    before = contents(tmp_path)
    assert run(*inputs, "--out", tmp_path, "--aligned") == 0
    after = contents(tmp_path)
    assert before.items() < after.items()
    assert {path.name for path in after.keys() - before.keys()} == {"face-2.png", "face-3.png"}
    assert run(*inputs, "--out", tmp_path, "--aligned") == 0
    assert contents(tmp_path) == after


def test_training_on_a_folder_changes_the_result(people, tmp_path):
    photo = people / "ann" / "0.png"
    for name, faces in (("orl", "orl"), ("own", people)):
        table = people / "landmarks.csv"
        assert run(photo, "--out", tmp_path / name, "--landmarks", table, "--faces", faces) == 0
    assert (tmp_path / "orl" / "0.png").read_bytes() != (tmp_path / "own" / "0.png").read_bytes()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--aligned", "--method", "magic"], "'detail-regression'"),
        (["--landmarks", "gone.csv"], "gone.csv: No such file"),
    ],
)
def test_a_mistake_gets_one_line(people, tmp_path, capsys, options, advice):
    assert main(["hallucinate", str(people / "ann"), "--out", str(tmp_path / "o"), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line
    assert not (tmp_path / "o").exists()


@pytest.fixture
def photos(tmp_path):
    """A photo of two faces, whose crops are 42 and 21 pixels high, one of one, and one of none."""
    folder, portrait = tmp_path / "photos", Image.fromarray(data.astronaut())
    (folder / "sub").mkdir(parents=True)
    pair = Image.new("RGB", (400, 260), "grey")
    pair.paste(portrait.reduce(4), (0, 0))
    pair.paste(portrait.reduce(2), (140, 0))
    pair.save(folder / "=Zoë, v1.2.jpg", quality=90)
    portrait.reduce(3).save(folder / "sub" / "wall.png")
    Image.new("L", (90, 60), 128).save(folder / "wall.png")
    return folder


def by_default(*arguments):
    return main(["hallucinate", *map(str, arguments)])


def rows_of(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def names(folder):
    return {path.relative_to(folder).as_posix() for path in contents(folder)}


def test_with_no_table_every_face_is_found_and_none_is_said(photos, tmp_path, capsys):
    out = tmp_path / "out"
    assert by_default(photos, "--out", out, "--sheet") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{photos / 'wall.png'}: no face found" in line
    faces = {"=Zoë, v1.2-face1.png", "=Zoë, v1.2-face2.png", "sub/wall.png"}
    assert names(out) == faces | {"before-and-after.png", "found-landmarks.csv"}
    for name in faces:
        result = Image.open(out / name).resize((80, 80))
        expected = fhlib.align(data.astronaut(), [EYE, (247, 104), (224, 146)])
        assert np.abs(np.asarray(result) / 255 - expected).mean() < 0.08
    _, large, small, wall, _ = rows_of(out / "found-landmarks.csv")
    assert np.allclose(np.array(large[1:4], float), [1, *(EYE / 2 + [140, 0])], atol=2)
    assert np.allclose(np.array(small[1:4], float), [2, *(EYE / 4)], atol=1.5)
    assert wall == [str(photos / "wall.png"), *[""] * 7]

    page = Image.open(out / "before-and-after.png")
    left, top = sheet.GAP + 2 * sheet.SIDE, sheet.LINE
    after = page.crop((left, top, left + sheet.SIDE - 2, top + sheet.SIDE - 2))
    first = Image.open(out / "=Zoë, v1.2-face1.png").resize(after.size)
    assert np.abs(np.asarray(after, float) - np.asarray(first)).max() <= 1
    assert is_own_result(out / "before-and-after.png")


def test_the_table_gives_the_same_results_until_it_is_corrected(photos, tmp_path):
    out, table = tmp_path / "out", tmp_path / "out" / "found-landmarks.csv"
    by_default(photos, "--out", out)
    before = contents(out)
    by_default(photos, "--out", out, "--landmarks", table)
    assert contents(out) == before

    header, _, small, wall, single = rows_of(table)
    small[-1] = float(small[-1]) + 2
    wall[2:] = 30, 20, 44, 20, 37, 35
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, small, wall, single])
    corrected = table.read_bytes()
    assert by_default(photos, "--out", tmp_path / "new", "--landmarks", table) == 0
    assert names(tmp_path / "new") == {"=Zoë, v1.2-face2.png", "wall.png", "sub/wall.png"}
    assert (tmp_path / "new/=Zoë, v1.2-face2.png").read_bytes() not in before.values()

    by_default(photos, "--out", out)
    assert table.read_bytes() == corrected
    assert (out / "found-landmarks-2.csv").read_bytes() == before[table]


@pytest.mark.parametrize("out", [".", "results"])
def test_results_among_the_photos_are_not_hallucinated_again(photos, out):
    (photos / "wall.png").unlink()
    assert by_default(photos, "--out", photos / out, "--sheet") == 0
    before = contents(photos)
    assert by_default(photos, "--out", photos / out, "--sheet") == 0
    assert contents(photos) == before


def test_a_full_sheet_is_followed_by_another(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "ROWS", 1)
    by_default(photos, "--out", tmp_path / "out", "--sheet")
    first, second = (Image.open(tmp_path / f"out/before-and-after{n}.png") for n in ("", "-2"))
    assert first.width > 1.9 * second.width


@pytest.mark.parametrize("error", [MemoryError(), TypeError("odd"), OSError(5, "I/O error")])
@pytest.mark.parametrize(
    ("owner", "step"), [(batch, "read_pixels"), (batch, "search"), (fhlib.Studio, "hallucinate")]
)
def test_no_failure_stops_the_rest(photos, tmp_path, monkeypatch, capsys, owner, step, error):
    works, errors = getattr(owner, step), [error]

    def fails_once(*arguments):
        if errors:
            raise errors.pop()
        return works(*arguments)

    (photos / "wall.png").unlink()
    monkeypatch.setattr(owner, step, fails_once)
    assert by_default(photos, "--out", tmp_path / "out") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "v1.2.jpg" in line and (str(error) or "not enough memory") in line
    assert (tmp_path / "out/sub/wall.png").is_file()
    assert (tmp_path / "out/=Zoë, v1.2-face2.png").is_file() == (step == "hallucinate")


def test_a_result_that_cannot_be_written_does_not_stop_the_rest(photos, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "sub").touch()
    assert by_default("x" * 300, photos, "--out", tmp_path / "out") == 1
    too_long, _, unwritten = capsys.readouterr().err.splitlines()
    assert "too long" in too_long and "sub" in unwritten
    assert "=Zoë, v1.2-face1.png" in names(tmp_path / "out")


def test_an_interrupted_batch_keeps_its_table(photos, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(fhlib.Studio, "hallucinate", interrupt)
    assert by_default(photos, "--out", tmp_path / "out") == 130
    assert len(rows_of(tmp_path / "out" / "found-landmarks.csv")) == 3


def test_a_photo_too_large_to_settle_the_tables_decimals_does_not_stop_the_rest(
    tmp_path, monkeypatch, capsys
):
    rows = ["huge.png,203.125,101,247,104,224,146", "small.png,203,101,247,104,224,146"]
    (tmp_path / "t.csv").write_text("\n".join([f"file,{','.join(POINTS)}", *rows]))
    Image.fromarray(data.astronaut()).save(tmp_path / "small.png")
    Image.new("L", (600, 600)).save(tmp_path / "huge.png")
    load = ImageFile.ImageFile.load

    def load_unless_huge(image):
        if image.size == (600, 600):
            raise MemoryError
        return load(image)

    monkeypatch.setattr(ImageFile.ImageFile, "load", load_unless_huge)
    assert by_default(tmp_path, "--out", tmp_path / "out", "--landmarks", tmp_path / "t.csv") == 1
    assert "huge.png: there is not enough memory" in capsys.readouterr().err
    assert names(tmp_path / "out") == {"small.png"}
