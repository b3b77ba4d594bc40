import numpy as np
import pytest
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_validate

from skfer.evaluation import LeaveOneSubjectOut, ProtocolSplit, RandomHalves
from skfer.exceptions import InputError, SkferError


def uneven(counts=(45, 18, 59, 25, 69, 28, 83), people=118):
    """Labels and subjects shaped like CK+, where each person shows only some of the classes."""
    random = np.random.default_rng(0)
    groups = np.concatenate([random.choice(people, count, replace=False) for count in counts])
    return np.repeat(np.arange(len(counts)), counts), groups


@pytest.mark.parametrize(
    ("protocol", "count", "share"), [("kfold", 5, 0.2), ("halves", 2, 0.5), ("60-40", 10, 0.4)]
)
@pytest.mark.parametrize("by_subject", [True, False])
def test_every_class_is_on_both_sides_and_no_subject_is(protocol, count, share, by_subject):
    y, groups = uneven((45, 5, 59, 6))
    splitter = ProtocolSplit(protocol, by_subject=by_subject)
    splits = list(splitter.split(y, y, groups))
    assert len(splits) == splitter.get_n_splits(y, y, groups) == count
    for train, test in splits:
        assert set(y[train]) == set(y[test]) == {0, 1, 2, 3}
        assert sorted([*train, *test]) == list(range(len(y)))
        assert len(test) / len(y) == pytest.approx(share, abs=0.1)
    assert any(set(groups[train]) & set(groups[test]) for train, test in splits) != by_subject


@pytest.mark.parametrize("protocol", ["kfold", "loso"])
def test_folds_test_each_clip_once(protocol):
    y, groups = uneven()
    tested = np.concatenate([test for _, test in ProtocolSplit(protocol).split(y, y, groups)])
    assert sorted(tested) == list(range(len(y)))


def test_a_named_splitter_serves_scikit_learn_with_routed_groups():
    y, groups = uneven((20, 20), 30)
    options = {"params": {"groups": groups}, "return_indices": True}
    with config_context(enable_metadata_routing=True):
        result = cross_validate(DummyClassifier(), y[:, None], y, cv=RandomHalves(3), **options)
    sides = list(zip(result["indices"]["train"], result["indices"]["test"], strict=True))
    assert [set(groups[train]) & set(groups[test]) for train, test in sides] == [set()] * 3


def test_leaving_one_out_takes_no_number_of_splits():
    y, groups = uneven()
    with pytest.raises(SkferError, match="takes no number of splits; got 3"):
        list(LeaveOneSubjectOut(3).split(y, y, groups))


def test_the_seed_decides_the_splits():
    y, groups = uneven()
    tests = [
        next(ProtocolSplit("60-40", random_state=seed).split(y, y, groups))[1].tolist()
        for seed in (1, 1, 2)
    ]
    assert tests[0] == tests[1] != tests[2]


def test_a_class_too_small_for_every_fold_is_named_and_always_trained():
    y, groups = uneven((20, 2), 30)
    with pytest.warns(UserWarning, match="Class 1 has 2 subjects"):
        splits = list(ProtocolSplit().split(y, y, groups))
    assert all(1 in y[train] for train, _ in splits)


@pytest.mark.parametrize(
    ("splitter", "y", "groups", "cause"),
    [
        (ProtocolSplit(), "aabb", "1233", "Class 'b' has only one subject"),
        (ProtocolSplit(), "aaaa", "1234", "Every clip is labelled 'a'"),
        (ProtocolSplit(n_splits=5), "abab", "1122", "5 folds need as many subjects"),
        (ProtocolSplit("halves"), "aabbcc", "122331", "Too few random splits"),
        (ProtocolSplit(), "abab", None, "needs groups"),
    ],
)
def test_an_impossible_split_says_why(splitter, y, groups, cause):
    with pytest.raises(InputError, match=cause):
        list(splitter.split(list(y), list(y), groups and list(groups)))
