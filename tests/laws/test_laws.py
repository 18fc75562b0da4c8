"""Each generator against exact answers, and each fast kernel against C @ C.T."""

import numpy as np
import pytest
from scipy import stats

from prior_influence.config.parse import parse_law
from prior_influence.laws.chunks import Chunk, unpack
from prior_influence.laws.law import Draw


def law(family, **keys):
    return parse_law("law", {"family": family, **keys})


def grams(of, n, p, replicates):
    return unpack(Chunk(1, of, n, (p,), range(replicates)).draw()[:, 0, 0], n)


def assert_mean(values, wanted):
    assert abs(values.mean() - wanted) < 4 * values.std() / np.sqrt(len(values))


STREAMED = [
    law("rademacher"),
    law("rademacher", center=True, row_ar1=-0.3),
    law("rademacher", decay=0.75),
    law("genotype"),
    law("t", df=5, column_ar1=0.5, factors=2, decay=1, row_ar1=0.6, center=True),
    law("poisson", mu=3),
    law("normal", decay=1.5),
]


@pytest.mark.parametrize("of", STREAMED, ids=str)
def test_kernels_equal_the_product_of_the_same_entries(of):
    sizes = [1, 2, 63, 64, 65, 128, 1000, 65_472, 70_001]
    draw = Draw(1, of, 5, 3)
    C = draw.columns(sizes[-1])
    for p, found in zip(sizes, draw.grams(sizes), strict=True):
        for gram, part in zip(found, [C[:, :p], C[:, p // 2 : p]], strict=False):
            wanted = part @ part.T
            assert np.abs(gram - wanted).max() <= 1e-12 * np.abs(wanted).max()
        assert len(found) == 1 + bool(of.decay)


@pytest.mark.parametrize(("replicate", "count"), [(53_227, 0), (8325, 3), (0, 20)])
def test_normal_columns_keep_their_digits_where_z_is_nearly_singular(replicate, count):
    """The first two are the worst of 100,000 and of 30,000 replicates for Cholesky's method."""
    draw = Draw(1, law("normal"), 50, replicate)
    C, ((G,),) = draw.columns(20, count), draw.grams([20])
    np.testing.assert_allclose(C @ C.T, G, rtol=0, atol=1e-12)
    np.testing.assert_allclose(draw.leading(20, count), C[:, :count], rtol=0, atol=1e-13)


@pytest.mark.parametrize("count", [0, 2])
@pytest.mark.parametrize("p", [3, 4, 5])
def test_the_columns_behind_a_wishart_matrix_are_independent_normals(p, count):
    drawn = np.array([Draw(1, law("normal"), 4, k).columns(p, count).ravel() for k in range(1500)])
    assert stats.kstest(drawn.ravel(), "norm").pvalue > 1e-3
    assert np.abs(drawn.T @ drawn / 1500 - np.eye(4 * p)).max() < 5 * np.sqrt(2 / 1500)


def test_sign_counts_are_exact_across_tiles():
    draw = Draw(1, law("rademacher"), 131, 0)
    C = draw.columns(777)
    assert set(np.unique(C)) == {-1, 1}
    np.testing.assert_array_equal(next(draw.grams([777]))[0], C @ C.T)


@pytest.mark.parametrize("of", [*STREAMED, law("normal")], ids=str)
def test_a_gram_matrix_is_free_of_the_other_p(of):
    draw = Draw(1, of, 4, 0)
    alone, (_, among, _) = next(draw.grams([900])), draw.grams([77, 900, 5000])
    np.testing.assert_allclose(alone, among, rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize(
    ("of", "kurtosis"),
    [
        (law("normal"), 3),
        (law("rademacher"), 1),
        (law("genotype", maf=0.1), 1 / 0.18),
        (law("genotype"), np.mean(0.5 / ((f := np.linspace(0.05, 0.5, 10**6)) * (1 - f)))),
        (law("t", df=10), 4),
        (law("t", df=10, loc=3, scale=2), 4),
        (law("expon", scale=5), 9),
        (law("uniform"), 1.8),
        (law("poisson", mu=2), 3.5),
    ],
    ids=str,
)
def test_the_error_of_g_over_p(of, kurtosis):
    n, p = 4, 200
    squares = np.sum((grams(of, n, p, 1500) / p - np.eye(n)) ** 2, axis=(1, 2))
    assert_mean(squares, n * (n + kurtosis - 2) / p)
    assert of.kurtosis == pytest.approx(kurtosis, rel=1e-5)


@pytest.mark.parametrize("f", [0.001, 0.05, 0.25, 0.5])
def test_genotypes_are_exactly_binomial(f):
    C = Draw(1, law("genotype", maf=f), 40, 0).columns(100_000)
    counts = np.bincount(
        np.rint(C * np.sqrt(2 * f * (1 - f)) + 2 * f).astype(int).ravel(), minlength=3
    )
    assert stats.chisquare(counts, C.size * stats.binom.pmf([0, 1, 2], 2, f)).pvalue > 1e-3


@pytest.mark.parametrize("p", [5, 12, 10**12])
def test_wishart_pivots_are_chi_square(p):
    pivots = 1 / np.linalg.inv(grams(law("normal"), 5, p, 3000))[:, 0, 0]
    assert stats.kstest(pivots, stats.chi2(p - 4).cdf).pvalue > 1e-3


@pytest.mark.parametrize("p", [2, 5, 30])
def test_wishart_meets_the_identity_for_the_trace_of_gamma(p):
    n, t, drawn = 5, 0.3, grams(law("normal"), 5, p, 4000)
    gamma = 1 / (1 + t * np.linalg.eigvalsh(drawn))
    T = gamma.sum(axis=1)
    assert_mean(T + t * ((p - n - 1) * T + T**2 + (gamma**2).sum(axis=1)), n)
    assert np.linalg.matrix_rank(drawn[0]) == min(n, p)


@pytest.mark.parametrize("family", ["normal", "rademacher"])
def test_row_modifiers_give_their_s(family):
    n, p, of = 5, 10**6, law(family, factors=2, row_ar1=0.6, center=True)
    F = Draw(1, of, n, 0).factor_scores()
    root = np.linalg.cholesky(0.6 ** np.abs(np.subtract.outer(range(n), range(n))))
    H = np.eye(n) - 1 / n
    S = H @ root @ (np.eye(n) + F @ F.T / 2) / 2 @ root.T @ H
    np.testing.assert_allclose(grams(of, n, p, 1)[0] / p, S, atol=6 * S.max() / np.sqrt(p))


def test_neighbouring_columns_correlate_from_the_first_and_across_blocks():
    C = Draw(1, law("normal", column_ar1=0.9), 4000, 0).columns(260)
    for j in (0, 127, 255):
        assert_mean(C[:, j] * C[:, j + 1], 0.9)
        assert_mean(C[:, j] ** 2, 1)


def test_decay_scales_column_j():
    C = Draw(1, law("rademacher", decay=0.75), 3, 0).columns(5000)
    np.testing.assert_allclose(np.abs(C[1]), np.arange(1, 5001) ** -0.75)
