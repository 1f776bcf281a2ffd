import numpy as np
import pytest
from PIL import Image

import fhlib
from fhlib.cli import main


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
        ([], "--landmarks TABLE, or --aligned"),
        (["--aligned", "--method", "magic"], "'detail-regression'"),
        (["--landmarks", "gone.csv"], "gone.csv: No such file"),
    ],
)
def test_a_mistake_gets_one_line(people, tmp_path, capsys, options, advice):
    assert main(["hallucinate", str(people / "ann"), "--out", str(tmp_path / "o"), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line
    assert not (tmp_path / "o").exists()
