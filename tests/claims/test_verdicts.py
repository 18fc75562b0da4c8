"""The verdicts on a small study, and what planted faults do to them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from prior_influence.claims.checks import run_checks
from prior_influence.claims.growing import GROWING
from prior_influence.claims.judge import judge, verdicts
from prior_influence.claims.priors import PRIORS
from prior_influence.claims.verdict import claim_verdict, row_verdict
from prior_influence.config.tau import TauRule
from prior_influence.laws import draw, normal
from prior_influence.model.priors import IndependentPrior
from prior_influence.report.findings import closing_lines, expected
from prior_influence.study.estimate import Estimate
from prior_influence.study.fit import Fit
from prior_influence.study.simulate import simulate

P = [1e4, 1e6, 1e8, 1e10]


@pytest.fixture
def core(grid):
    return [
        grid(p=P, tau2=["1/p^2", "1/p", "4", "1/lambda_max"], replicates=60),
        grid({"family": "normal", "decay": 1}, n=4, p=["2^10", "2^12", "2^14"]),
    ]


def rows_of(*experiments):
    return judge(map(simulate, experiments), run_checks(1))


def test_every_claim_gets_its_verdict(grid, core):
    rows = rows_of(
        *core,
        grid({"family": "normal", "row_ar1": 0.6}, p=P, tau2=["1/p^2", 1], model={"g": 5}),
        grid({"family": "normal", "center": True}, p=P, model={"design": "intercept"}),
        grid(
            n=4,
            p=P[:3],
            replicates=60,
            model={"links": ["probit", "logit"], "sigma2_prior": [2, 2]},
        ),
        grid("cauchy", n=2, p=[400, 4000, 100_000], replicates=200),
    )
    beyond = {claim.id for claim in (*GROWING, *PRIORS)}  # which have tests of their own
    found = verdicts(rows[~rows.claim.isin(beyond)])
    assert found == {claim: expected(claim) for claim in found}
    assert len(found) == 27


def wrap(monkeypatch, owner, name, change):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: change(original(*arguments)))


def t_off_by_two(patch):
    patch.setattr(Fit, "t_per_tau2", property(lambda fit: 2 / fit.sigma2))


def tau2_off_by_two(patch):
    wrap(patch, TauRule, "at", lambda value: 2 * value)


def tau_for_tau2(patch):
    wrap(patch, TauRule, "at", np.sqrt)


def dropped_prior(patch):
    wrap(
        patch,
        IndependentPrior,
        "update",
        lambda q: replace(q, prior_precision=1e-30 * q.prior_precision),
    )


def variance_two(patch):
    wrap(patch, normal, "wishart", lambda gram: 2 * gram)


def decay_on_the_variance(patch):
    decay = draw._decay
    patch.setattr(draw, "_decay", lambda blocks, power: decay(blocks, 0.75 * power))


@pytest.mark.parametrize(
    ("fault", "claims"),
    [
        (t_off_by_two, ["eigenvalue-scaling"]),
        (tau2_off_by_two, ["theorem2-balanced"]),
        (tau_for_tau2, ["theorem2-vanishing", "theorem2-balanced"]),
        (dropped_prior, ["lemma1", "lemma4"]),
        (variance_two, ["theorem2-balanced", "lemma4"]),
        (decay_on_the_variance, ["theorem5"]),
    ],
)
def test_a_planted_fault_refutes_a_claim(core, monkeypatch, fault, claims):
    assert {verdicts(rows_of(*core))[claim] for claim in claims} == {"supported"}
    fault(monkeypatch)
    rows = rows_of(*core)
    for claim in claims:
        assert verdicts(rows)[claim] == "refuted"
        assert f"Unexpected: {claim} is refuted" in closing_lines(rows, ["e"], [])


def test_a_claim_needs_a_supported_row_for_all_that_it_states(grid):
    rows = rows_of(
        grid({"family": "normal", "decay": 0.1}, n=2, p=[1e3, 1e4, 1e5], replicates=20), grid(p=P)
    )
    own = rows[rows.claim == "theorem5"].set_index("quantity")
    assert own.verdict["slope of lambda_min"] == "supported"
    assert own.note["slope of gamma_step"] == "no cell of any grid meets its hypotheses"
    assert verdicts(rows)["theorem5"] == "inconclusive"
    assert verdicts(rows[rows.experiment == "e"])["theorem5"] == "inconclusive"
    assert verdicts(rows)["lemma4"] == "supported"
    assert verdicts(rows[rows.quantity != "slope of kl_prior"])["lemma4"] == "inconclusive"


def test_the_intervals_are_students():
    values = np.random.default_rng(1).normal(size=10)
    wanted = stats.ttest_1samp(values, 0).confidence_interval(0.99)
    assert Estimate.of(values).interval() == pytest.approx(wanted)
    edge = stats.t(9).ppf(0.99995)
    found = [row_verdict(Estimate(1 + k * edge, 1, 10), 0, 1) for k in (0.99, 1.01)]
    assert found == ["inconclusive", "refuted"]
    assert row_verdict(Estimate(float("nan")), 0, 1) == "inconclusive"
    assert claim_verdict(["supported", "refuted", "inconclusive"]) == "refuted"
    assert claim_verdict(["inconclusive", "supported"]) == "supported"


def test_names_stay_text_in_the_file(grid, tmp_path):
    study = grid(p=P)
    rows = rows_of(replace(study, name="007", generators={"NA": study.generators["g"]}))
    rows.to_csv(tmp_path / "claims.csv", index=False)
    assert "\nlemma4,Lemma 4,007,NA," in (tmp_path / "claims.csv").read_text()


def test_a_noisy_row_names_the_p_to_pass_and_replicates_that_would_decide_it(grid):
    def row(replicates):
        study = grid(n=3, p=[1e4, 3e4, 1e5], tau2="1/p", replicates=replicates)
        return rows_of(study).query("experiment == 'e' and quantity == 'slope of gamma_error'")

    (note,) = row(40).note
    assert note.endswith("replicates, or add p above 100000")
    needed = int(note.split("about ")[1].split()[0].replace(",", ""))
    assert list(row(2 * needed).verdict) == ["supported"]
