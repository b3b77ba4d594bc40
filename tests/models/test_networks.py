import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import skfer
from skfer import FlowCNN, FlowRNN, load_model, save_model
from skfer.datasets import make_expressions
from skfer.evaluation import compare
from skfer.exceptions import SkferError


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="the torch extra is not installed")


def test_without_torch_the_error_names_the_command():
    script = "import sys, skfer; sys.modules['torch'] = None; skfer.FlowCNN()._modules()"
    script = "import sklearn.svm, skfer.models; " + script
    assert (
        'pip install ".[torch]"'
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("network", [FlowCNN(), FlowRNN()], ids=repr)
def test_a_network_learns_repeats_and_is_saved(torch, network, tmp_path):
    labels = np.arange(54) % 3  # The third of the frame that moves down.
    flows = np.random.default_rng(0).normal(0, 0.5, (54, 1, 48, 48, 2))
    flows[..., 1] += 3 * (np.arange(48) // 16 == labels[:, None, None, None])
    state = torch.get_rng_state()
    model = clone(network).fit(flows[:39], labels[:39])
    assert torch.equal(torch.get_rng_state(), state)
    assert model.score(flows[39:], labels[39:]) == 1
    expected = model.predict_proba(flows)
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    save_model(model, tmp_path / "model")
    for copy in (
        load_model(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
        clone(model).fit(flows[:39], labels[:39]),
    ):
        np.testing.assert_array_equal(copy.predict_proba(flows[::-1])[::-1], expected)
    reseeded = clone(model).set_params(random_state=1).fit(flows[:39], labels[:39])
    assert not np.array_equal(reseeded.predict_proba(flows), expected)


def test_the_cnn_has_the_papers_layers(torch, flows, clips):
    weights = FlowCNN(epochs=1).fit(flows, clips.target).weights_
    shapes = [value.shape for value in weights.values() if value.ndim > 1]
    assert shapes == [(8, 2, 5, 5), (16, 8, 3, 3), (32, 16, 3, 3), (3, 32 * 6 * 6)]


def test_only_the_rnn_sees_order_and_it_takes_any_length(torch, flows):
    steps = [flows[index : index + 1, 0].repeat(1 + index % 2, axis=0) for index in range(18)]
    X = [
        np.concatenate(order)
        for k in range(0, 18, 3)
        for order in ((steps[k], steps[k + 2]), (steps[k + 2], steps[k]))
    ]
    y = np.arange(12) % 2
    search = GridSearchCV(FlowRNN(size=16), {"epochs": [30]}, cv=2, scoring="roc_auc").fit(X, y)
    assert search.best_score_ == 1
    assert FlowCNN(size=16).fit(X, y).score(X, y) == 0.5


def test_an_unknown_device_is_named(torch, flows, clips):
    with pytest.raises(SkferError, match="device 'abacus'"):
        FlowCNN(device="abacus").fit(flows, clips.target)


def test_paper_b_runs_the_networks_and_their_augmentation(torch):
    clips = make_expressions(4, labels=["fear", "sadness"], n_frames=10, return_flow=False)
    result = compare(clips, "paper-b", flows=["dis", "farneback"], descriptors=["hof"], n_splits=1)
    networks = result.ranking.query("descriptor == 'none'")
    assert set(zip(networks["classifier"], networks["frames"], strict=True)) == {
        ("cnn", "apex"),
        ("rnn", "10"),
    }
    assert result.augmentation["extra_flows"].tolist() == ["none", "farneback", "dis"]


def test_networks_that_train_side_by_side_give_the_same_weights(flows, clips):
    torch = pytest.importorskip("torch", reason="the torch extra is not installed")

    def scores(seed):
        model = skfer.FlowCNN(epochs=2, random_state=seed).fit(flows, clips.target)
        return model.predict_proba(flows)

    threads, alone = torch.get_num_threads(), [scores(seed) for seed in range(4)]
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(list(pool.map(scores, range(4))), alone)
    assert torch.get_num_threads() == threads
