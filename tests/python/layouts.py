"""Seeded random arrays in all kinds of layout."""

import os

import numpy as np


def generator(*case):
    return np.random.default_rng([*case, int(os.environ.get("VOLUTE_TEST_SEED", 0))])


def random_view(rng, shape, dtype, writable=False):
    """With gaps, reversed and permuted axes, and unless it is writable, with repeated values."""
    if rng.random() < 0.3:
        order, steps = np.arange(len(shape)), np.ones(len(shape), int)
    else:
        order, steps = rng.permutation(len(shape)), rng.choice([1, 1, 1, 2, -1, -3], len(shape))
    whole = np.take(shape, order) * abs(steps)
    base = 9 * rng.standard_normal(whole)
    if np.dtype(dtype).kind == "c":
        base = base + 1j * rng.standard_normal(whole)
    view = base.astype(dtype)[tuple(slice(None, None, step) for step in steps)]
    view = view.transpose(np.argsort(order))
    if not writable and rng.random() < 0.1:
        return np.broadcast_to(view.take([0], rng.integers(len(shape))), shape)
    return view


def assert_close(y, expected, case=None):
    assert (y.shape, y.dtype) == (expected.shape, expected.dtype), case
    bound = 10 * np.finfo(y.dtype).eps * np.linalg.norm(expected)
    assert np.linalg.norm(y - expected) <= bound, case
