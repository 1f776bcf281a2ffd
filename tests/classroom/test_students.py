import pytest

from fhlib.classroom.grading.students import identify, read_roster

CANVAS_GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Procrustes (77)
    Points Possible,,,,,100
"Lee, Ann",101,0042,alee,A,
"Lee, Ann",102,0043,alee2,A,
"de la Peña, José",103,0044,jpena,A,
"Student, Test",999,,abc,A,
"""
MOODLE_WORKSHEET = """Identifier;Full name;Email address;Status;Grade
Participant 7;Ann Lee;ann@example.org;Submitted for grading - 2 hours late;
Participant 8;Ann Lee Smith;smith@example.org;Submitted for grading;
"""
LIST = "Class of 2030\n\nFirst name,Surname,Student ID\nZoë,Müller,s123\nBob,Ray,s124\n明,李,s125\n"


@pytest.mark.parametrize(
    ("file", "student", "late"),
    [
        ("leeann_101_5001_procrustes.ipynb", "leeann (101)", False),
        ("leeann_LATE_101_5009_procrustes-1.ipynb", "leeann (101)", True),
        ("lee_ann_late_101_5009_hw_2_3_final.ipynb", "lee_ann (101)", True),
        ("submissions (1)/李明_2024_5001_作业.ipynb", "李明 (2024)", False),
        ("group3_101_5001_procrustes/inner/a.ipynb", "group3 (101)", False),
        ("LATE_anon_a7Kq2_5001_procrustes.ipynb", "anon_a7Kq2", True),
        ("leeann_101_text.html", "leeann (101)", False),
        ("leeann_101_5001_late_night.ipynb", "leeann (101)", False),
        ("Ann O'Lee_7_assignsubmission_file_/a_1_2_b.ipynb", "Ann O'Lee (7)", False),
        ("C-Task-9/Ann Lee_7_assignsubmission_file/x/p.ipynb", "Ann Lee (7)", False),
        ("Ann Lee_7_assignsubmission_file_procrustes.ipynb", "Ann Lee (7)", False),
        ("Participant_7_assignsubmission_onlinetext/onlinetext.html", "Participant (7)", False),
        ("Default group_assignsubmission_file/p.ipynb", "Default group", False),
    ],
)
def test_the_names_of_canvas_and_moodle(file, student, late):
    origin = identify([file], [], "procrustes")[file]
    assert (origin.student, origin.late) == (student, late)


@pytest.mark.parametrize(
    "files",
    [
        ["hw_1_2_ann.ipynb", "hw_1_2_bob.ipynb"],
        ["hw_2030_10_ann.ipynb", "hw_2030_11_bob.ipynb"],
        ["procrustes_1_100_ann.ipynb", "procrustes_1_200_bob.ipynb"],
        ["cs_101_2030_all/ann/procrustes.ipynb", "cs_101_2030_all/bob/procrustes.ipynb"],
        ["1_2_ann.ipynb", "1_3_bob.ipynb"],
        ["ann.ipynb", "ann-1.ipynb"],
    ],
)
def test_names_that_only_look_like_canvas_do_not_join_two_students(files):
    assert [origin.student for origin in identify(files, [], "procrustes").values()] == files


@pytest.mark.parametrize(
    ("roster", "files"),
    [
        (
            CANVAS_GRADEBOOK,
            {
                "leeann_101_1_p.ipynb": "Lee, Ann (101)",
                "leeann_102_2_p.ipynb": "Lee, Ann (102)",
                "formername_103_3_p.ipynb": "de la Peña, José (103)",
                "Jose de la Pena.ipynb": "de la Peña, José (103)",
                "alee2/p-101x.ipynb": "Lee, Ann (102)",
                "ann lee.ipynb": "several people",
            },
        ),
        (
            MOODLE_WORKSHEET,
            {
                "Participant_7_assignsubmission_file/p.ipynb": "Ann Lee (7)",
                "Ann_Lee_Smith.ipynb": "Ann Lee Smith (8)",
                "p-7.ipynb": "nobody",
            },
        ),
        (
            LIST,
            {
                "MULLER_zoe/procrustes.ipynb": "Zoë Müller (s123)",
                "procrustes S124 (1).ipynb": "Bob Ray (s124)",
                "李明.ipynb": "明 李 (s125)",
                "zoe muller and bob ray.ipynb": "several people",
                "Bob Ray_1_assignsubmission_file/p.ipynb": "shares its name",
                "Bob Ray_2_assignsubmission_file/p.ipynb": "shares its name",
            },
        ),
    ],
)
def test_a_roster_places_a_file_or_says_why_not(roster, files, tmp_path):
    (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
    people = read_roster(tmp_path / "roster.csv")
    assert not any("Test" in person.student or "Points" in person.student for person in people)
    for file, origin in identify(files, people).items():
        assert files[file] in origin.doubt if origin.doubt else files[file] == origin.student
        assert origin.late == (origin.student == "Ann Lee (7)")


@pytest.mark.parametrize(
    ("roster", "message"),
    [("name\nAnn\nAnn\n", "twice"), ("name\n", "nobody"), ("Ann,1\n", "header"), ("", "header")],
)
def test_a_roster_that_cannot_serve_is_refused(roster, message, tmp_path):
    (tmp_path / "roster.csv").write_text(roster)
    with pytest.raises(ValueError, match=message):
        read_roster(tmp_path / "roster.csv")
