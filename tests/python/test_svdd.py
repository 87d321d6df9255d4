"""SVDD against scikit-learn, which runs libsvm's own predictor."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.svm import OneClassSVM

import firesight as fs

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


def cloud(count, dimensions, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dimensions))


def kernel(svdd, points):
    return np.exp(-svdd.gamma * cdist(points, svdd.support_vectors, "sqeuclidean"))


@pytest.mark.parametrize(
    ("dimensions", "nu", "gamma"), [(1, 0.3, 2), (3, 0.1, 0.5), (64, 0.5, 0.01), (512, 0.02, None)]
)
def test_the_decision_is_libsvms(dimensions, nu, gamma):
    samples, points = cloud(300, dimensions), cloud(203, dimensions, seed=1)
    svdd = fs.Svdd.fit(samples, nu=nu, gamma=gamma)
    svm = OneClassSVM(nu=nu, gamma=gamma or "scale", tol=1e-9).fit(samples)
    expected = -svm.decision_function(points) / (nu * len(samples))
    np.testing.assert_allclose(svdd.decision(points), expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize("seed", range(5))
def test_it_is_the_ball_that_the_header_describes(seed):
    random = np.random.default_rng(seed)
    count, nu = random.integers(20, 300), random.uniform(0.05, 0.9)
    samples = cloud(count, random.integers(1, 9), seed) + 1e6  # far out, distances would cancel
    svdd = fs.Svdd.fit(samples, nu, gamma=0.3)
    alpha, values = svdd.alpha, svdd.decision(samples)
    assert alpha.sum() == pytest.approx(1)
    assert 0 < alpha.min() <= alpha.max() <= 1 / (nu * count) + 1e-12
    assert (values > 0).sum() <= nu * count <= len(alpha)
    sums = kernel(svdd, samples) @ alpha
    np.testing.assert_allclose(values, svdd.threshold - sums, atol=1e-12)
    squared_distances = 1 - 2 * sums + alpha @ kernel(svdd, svdd.support_vectors) @ alpha
    np.testing.assert_allclose(values, (squared_distances - svdd.radius**2) / 2, atol=1e-9)


@pytest.mark.parametrize(
    ("samples", "nu"),
    [
        ([[0.2, 0.4, 0.9]], 0.1),
        ([[0.2, 0.4, 0.9]], 0.99),
        ([[255.0, 3, 3]] * 500, 0.5),
        ([[0.0], [1.0]], 0.5),
        (cloud(400, 3), 1e-4),
        (cloud(400, 3) * 255, 1e-300),
    ],
)
@pytest.mark.parametrize("gamma", [None, 20])
def test_a_degenerate_set_is_inside_its_own_model(samples, nu, gamma):
    svdd = fs.Svdd.fit(samples, nu, gamma)
    assert (svdd.decision(samples) <= 0).all()
    assert (svdd.decision(np.array(samples) + 1e4) > 0).all()


def test_a_points_value_depends_on_nothing_else(capfd):
    svdd, points = fs.Svdd.fit(cloud(200, 5)), cloud(20_001, 5).astype(np.float32)
    values = svdd.decision(points, threads=1)
    with ThreadPoolExecutor(3) as pool:
        for other in pool.map(svdd.decision, [points, np.asfortranarray(points), points.tolist()]):
            np.testing.assert_array_equal(other, values)
    assert [svdd.decision(row[None])[0] for row in points[:70]] == values[:70].tolist()
    assert svdd.decision(points[:0]).shape == (0,)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("device", DEVICES)
def test_tensors_give_the_same_values_on_their_device(device):
    svdd, points = fs.Svdd.fit(cloud(200, 5) + 100), cloud(99, 5) + 100
    values = svdd.decision(torch.tensor(points, device=device, requires_grad=True))
    assert values.device.type == device
    np.testing.assert_allclose(values.cpu(), svdd.decision(points), atol=1e-12)
    for wrong in (torch.zeros(3, 4), torch.full((3, 5), torch.inf)):
        with pytest.raises(fs.UsageError):
            svdd.decision(wrong.to(device))


def test_it_is_saved_and_pickled(tmp_path):
    svdd, points = fs.Svdd.fit(cloud(50, 4)), cloud(9, 4, seed=1)
    svdd.save(tmp_path / "svdd")
    for back in (fs.Svdd.load(tmp_path / "svdd"), pickle.loads(pickle.dumps(svdd))):
        np.testing.assert_array_equal(back.decision(points), svdd.decision(points))
    with pytest.raises(fs.Error, match="svdd: not a flame model"):
        fs.FlameDetector.load(tmp_path / "svdd")


def test_wrong_calls():
    good = cloud(10, 3)
    for samples, options, cause in [
        *[(good, {"nu": nu}, "nu must be between") for nu in (0, 1, -1, np.nan)],
        *[(good, {"gamma": gamma}, "gamma must be") for gamma in (0, np.inf)],
        (np.where(np.arange(10)[:, None] == 7, np.nan, good), {}, "sample 7 is not finite"),
        (good[:0], {}, "no samples"),
        (good[0], {}, "N x D"),
        ([["a"]], {}, "N x D"),
    ]:
        with pytest.raises(fs.UsageError, match=cause):
            fs.Svdd.fit(samples, **options)
    svdd = fs.Svdd.fit(good)
    for points, cause in [
        (good[:, :2], "2 dim"),
        (good[0], "N x D"),
        ([[0, np.inf, 0]], "point 0"),
    ]:
        with pytest.raises(fs.UsageError, match=cause):
            svdd.decision(points)
