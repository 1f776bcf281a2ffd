from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fhlib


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
