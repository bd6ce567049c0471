import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import volute
from volute import Formula, direct_sum, kron


def test_cooley_tukey_is_the_dft():
    f = kron("DFT(4)", "I(2)") @ "T(8, 2)" @ kron("I(4)", "DFT(2)") @ Formula("L(8, 4)")
    assert_allclose(f.matrix(), np.fft.fft(np.eye(8)), atol=1e-15)
    assert f.shape == (8, 8)


def test_operators_agree_with_numpy():
    a, b = Formula("Mat([[1, 2i, 3], [4, 5, 6]])"), Formula("Mat([[1, 2], [3, 4]])")
    assert_array_equal(a.T.matrix(), a.matrix().T)
    assert_array_equal(a.H.matrix(), a.matrix().conj().T)
    assert_array_equal(kron(a, b).matrix(), np.kron(a.matrix(), b.matrix()))
    assert_array_equal((np.float64(-0.5) * b**2).matrix(), -0.5 * b.matrix() @ b.matrix())
    assert_array_equal((b * (1 - 2j)).matrix(), b.matrix() * (1 - 2j))
    assert direct_sum(a, b).shape == (4, 5)
    assert b.matrix().dtype == np.float64


def test_maps_over_the_reals_have_matrices():
    assert_allclose(Formula("RDFT(6)").matrix(), np.fft.rfft(np.eye(6), axis=0), atol=1e-15)
    assert_array_equal(Formula("Conj(1)").matrix(), [[1, 0], [0, -1]])


def test_a_notebook_gets_latex():
    assert Formula("fft(8)")._repr_latex_() == r"$\operatorname{DFT}_{8}$"
    assert r"\mathit{my\_w} \in \mathbb{R}^{4}" in Formula("Diag(real my_w[4])")._repr_latex_()


def test_factors_that_do_not_meet_raise():
    with pytest.raises(ValueError, match="cannot multiply"):
        Formula("DFT(8)") @ Formula("DFT(4)")
    with pytest.raises(ValueError, match="at run time"):
        Formula("Diag(real w[4])").matrix()


@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("container", [np.array, scipy.sparse.csr_array, scipy.sparse.coo_matrix])
def test_an_array_is_a_matrix_with_exactly_its_entries(dtype, container):
    rng = np.random.default_rng(2)
    values = rng.standard_normal((3, 10)) * [1e-9, 0, 0, 1e2, -1, 0, 1e3, 0, 0, 3]
    entries = (values.view(complex) if dtype == "c16" else values[:, :5]).astype(dtype)
    formula = Formula(container(entries))
    assert_array_equal(formula.matrix(), entries)
    assert_allclose(volute.compile(formula)(np.arange(5)), entries @ np.arange(5.0), rtol=1e-14)


def test_arrays_are_operands_too():
    a = np.array([[1, 2], [3, 4]])
    assert_array_equal((a @ Formula("F(2)") @ a).matrix(), a @ [[1, 1], [1, -1]] @ a)
    assert_array_equal(kron(a, "I(3)").matrix(), np.kron(a, np.eye(3)))
    assert Formula(a + 0j).matrix().dtype == np.complex128


@pytest.mark.parametrize(
    ("error", "message", "matrix"),
    [
        (ValueError, r"the shape \(3,\)", np.ones(3)),
        (ValueError, r"the shape \(0, 2\)", np.ones((0, 2))),
        (ValueError, "NaN", np.array([[np.nan]])),
        (TypeError, "holds numbers", np.array([["1]]) * Mat([[2"]])),
        (ValueError, "past the limit", scipy.sparse.eye(10**6)),
    ],
)
def test_an_array_that_is_no_matrix_raises(error, message, matrix):
    with pytest.raises(error, match=message):
        Formula(matrix)
