import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fhlib
from fhlib.datasets.faceset import Photo
from fhlib.experiments.summary import bootstrap


def everything_trained_on(task):
    return [pairs for pairs in (task.train, task.train_probes, task.pose_pairs) if pairs]


@pytest.mark.parametrize(
    ("name", "protocol", "n_folds", "n_train", "n_test"),
    [
        ("orl", fhlib.pose_task, 4, 180, 20),
        ("orl", fhlib.frontal_task, 4, 240, 10),
        ("london", fhlib.pose_task, 5, 164, 40),
        ("london", fhlib.frontal_task, 4, 152, 26),
        ("yaleb", fhlib.frontal_task, 4, 224, 10),
    ],
)
def test_no_task_or_fold_shares_a_subject(name, protocol, n_folds, n_train, n_test, request):
    faces = request.getfixturevalue(name)
    tasks = fhlib.folds(protocol, faces)
    assert (len(tasks), len(tasks[0].train), len(tasks[0].test)) == (n_folds, n_train, n_test)
    tested = [subject for task in tasks for subject in set(task.test_subjects)]
    assert sorted(tested) == sorted(set(faces.subjects))
    for task in tasks:
        validation = task.validation()
        assert set(validation.test_subjects) < set(task.train_subjects)
        for split in (task, validation):
            # By pixels too, in case a label were wrong.
            targets = {face.tobytes() for face in split.test_hr}
            for pairs in everything_trained_on(split):
                assert not set(pairs.subjects) & {*split.test_subjects, *task.test_subjects}
                assert not any(face.tobytes() in targets for face in pairs.hr)


def test_a_task_refuses_a_shared_subject(pose):
    with pytest.raises(ValueError, match="both training and test"):
        replace(pose, test=pose.train[:1])


def test_the_pose_task_pairs_the_most_turned_photos_with_the_least(orl, pose):
    assert list(pose.test_subjects[::2]) == [f"s{n}" for n in range(4, 41, 4)]
    photos = sorted(orl.by_subject()["s4"], key=lambda photo: abs(photo.yaw))
    assert_array_equal(pose.test_hr[0], photos[0].face((80, 80)))
    np.testing.assert_allclose(pose.test_lr[0], pose.degradation(photos[-1].face((80, 80))))
    assert pose.test_yaw[0] == photos[-1].yaw


def test_noise_touches_only_the_probes(pose):
    noisy = pose.with_noise(0.02)
    assert np.std(noisy.test_lr - pose.test_lr) == pytest.approx(0.02, rel=0.05)
    assert_array_equal(noisy.train_lr, pose.train_lr)
    assert_array_equal(noisy.test_hr, pose.test_hr)


def test_a_size_that_does_not_divide_is_trimmed(orl):
    task = fhlib.frontal_task(orl, degradation=fhlib.Degradation.box(8))
    assert (task.test_lr.shape[1:], task.test_hr.shape[1:]) == ((14, 11), (112, 88))


@pytest.mark.parametrize("protocol", [fhlib.pose_task, fhlib.frontal_task])
def test_a_fold_past_the_last_is_refused(orl, protocol):
    with pytest.raises(ValueError, match="from 0 to 3"):
        protocol(orl, fold=4)


def crowd(people, yaws=(0,), reads=None):
    """Tiny photos of noise. `reads` collects the number of each person whose photo is read."""

    def photo(person, yaw):
        def read():
            if reads is not None:
                reads.append(person)
            return np.random.default_rng([person, yaw]).integers(256, size=(8, 8), dtype=np.uint8)

        return Photo(f"{person}-{yaw}.png", f"p{person}", read, yaw=yaw)

    photos = [photo(person, yaw) for person in range(people) for yaw in yaws]
    return fhlib.FaceSet("crowd", photos, frontal_shape=None)


def test_a_large_set_trains_on_a_sample_and_reads_no_more_than_it_uses():
    reads = []
    task = fhlib.frontal_task(crowd(2000, reads=reads))
    assert (len(task.train), len(task.test), len(reads)) == (1000, 500, 1500)
    assert task.name == "crowd frontal, fold 0, trained on 1000 of 1500 faces"
    assert_array_equal(task.train.files, fhlib.frontal_task(crowd(2000)).train.files)
    whole = fhlib.frontal_task(crowd(2000), max_training_faces=None)
    assert (whole.name, len(whole.train)) == ("crowd frontal, fold 0", 1500)
    assert_array_equal(whole.test.files, task.test.files)


@pytest.mark.parametrize("protocol", [fhlib.pose_task, fhlib.frontal_task])
@pytest.mark.parametrize("most", [1, 8, 20])
def test_a_sample_holds_as_many_people_as_it_can_and_everyone_is_still_tested(protocol, most):
    faces = crowd(16, yaws=(0, 5, 10, 30))
    tasks = fhlib.folds(protocol, faces, shape=(8, 8), max_training_faces=most)
    tested = [subject for task in tasks for subject in set(task.test_subjects)]
    assert sorted(tested) == sorted(set(faces.subjects))
    for task in tasks:
        assert (len(task.train), len(set(task.train_subjects))) == (most, min(most, 12))
        for pairs in everything_trained_on(task):
            assert set(pairs.subjects) == set(task.train_subjects)
            assert [f"p{file.split('-')[0]}" for file in pairs.files] == list(pairs.subjects)
    with pytest.raises(ValueError, match="max_training_faces is 0"):
        protocol(faces, max_training_faces=0)


def test_a_set_keeps_only_its_latest_faces(monkeypatch):
    monkeypatch.setattr("fhlib.datasets.faceset.KEPT_BYTES", 3 * 8 * 8 * 8)
    reads = []
    faces = crowd(10, reads=reads)
    first = faces.faces(None)
    assert_array_equal(faces.faces(None), first)
    assert len(reads) == 10 + 7


def test_an_interval_over_thousands_of_people_needs_little_memory(rng):
    values = rng.normal(size=2000)
    tracemalloc.start()
    interval = bootstrap(values, np.arange(2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert interval.high - interval.low == pytest.approx(3.92 * values.std() / 2000**0.5, rel=0.05)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("yaleb", 'load "orl"'), ("london", "3quarter"), ("feret", "bd"), ("folder x", "yaw_deg")],
)
def test_a_set_with_no_turned_photos_gets_advice_that_it_can_follow(name, advice):
    faces = replace(crowd(4, yaws=(0, 0)), name=name)
    for experiment in (fhlib.pose_task, lambda faces: fhlib.recognise(fhlib.LcR(), faces)):
        with pytest.raises(ValueError, match=advice) as error:
            experiment(faces)
        # Only these two accept a table.
        assert ("landmark table" in str(error.value)) == (name in ("feret", "folder x"))
