"""The adjusted headline, the verdicts' thresholds, and fits that are judged by their draws."""

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from scipy import stats

from prior_influence.diagnose import Effect, diagnose, growth
from prior_influence.errors import InputError

ASK = {"response": "y", "interest": "dose"}
FINE = {"sd_ratio": 0.1, "reference_mass": 0.95, "width_ratio": 1.0, "adjusted_mass": 0.95}


@pytest.mark.parametrize(
    ("field", "inside", "outside", "verdict"),
    [
        ("sd_ratio", 0.799, 0.8, "collapsed"),
        ("reference_mass", 0.8, 0.799, "overconfident"),
        ("width_ratio", 1.5, 1.501, "too wide"),
        ("mean", 1.5, 1.501, "too wide"),  # over the population-averaged mean
        ("adjusted_mass", 0.5, 0.499, "confounded"),
    ],
)
def test_each_threshold_is_where_the_docs_put_it(field, inside, outside, verdict):
    assert Effect(**FINE | {field: inside}, marginal_mean=1).earned() == "fine"
    assert Effect(**FINE | {field: outside}, marginal_mean=1).earned() == verdict


def test_only_a_prior_that_would_be_fine_is_confounded():
    assert Effect(**FINE | {"width_ratio": 2, "adjusted_mass": 0}).earned() == "too wide"


def test_a_confounder_is_named_adjusted_for_and_given_a_wide_prior(confounded):
    result = diagnose(*confounded, **ASK, tau2="reml")
    answer, without = result.adjusted.effects["dose"], result.reference.effects["dose"]
    assert answer.lower < 0 < answer.upper < without.lower
    printed = result.to_dict()
    assert printed["adjusted"]["confounders"] == [{"name": "g7", "probability": pytest.approx(1)}]
    assert printed["adjusted"]["effects"]["dose"]["mean"] == answer.mean
    assert result.priors[0].verdict == "confounded"
    summary = printed["summary"]
    assert f"confounded by g7. y changes by {answer.mean:.2f} for" in summary
    assert f"Without that adjustment it is {without.mean:.2f} (" in summary

    assert result.advice[0].text.startswith("Give g7 a wide prior")
    known = diagnose(*confounded, **ASK, adjust="g7").reference.effects["dose"]
    advised = result.advice[0].effects["dose"]
    assert [advised.mean, advised.sd] == pytest.approx([known.mean, known.sd], abs=0.1 * known.sd)


def test_with_no_confounder_none_is_named(simulate):
    result = diagnose(*simulate(factors=0), **ASK)
    assert result.adjusted.confounders == []
    assert "No single one stood out" in str(result)
    assert "No method can rule out" in str(result)


def test_growth_names_a_subsets_own_confounder(confounded):
    table = growth(*confounded, **ASK, tau2="reml")
    assert table.query("tau2 == 'reml'").verdict.iloc[[0, -1]].tolist() == ["fine", "confounded"]


def test_a_near_copy_is_pointed_out(confounded):
    samples, covariates = confounded
    noise = np.random.default_rng(1).normal(size=80)
    result = diagnose(samples.assign(dose=covariates.g7 + 0.8 * noise), covariates, **ASK)
    assert "The covariate g7 is a near copy of dose" in result.warnings[0]


def test_an_exact_copy_still_gets_advice(confounded, tmp_path):
    samples, covariates = confounded
    result = diagnose(samples.assign(dose=covariates.g7), covariates, **ASK, export=tmp_path)
    assert result.adjusted.effects["dose"].sd > 3 * result.reference.effects["dose"].sd
    assert "Report the adjusted interval" in result.advice[0].text
    assert "report the adjusted interval" in (tmp_path / "brms.R").read_text()


def test_a_deciding_sample_is_named_to_the_user_alone(simulate, tmp_path):
    samples, covariates = simulate(n=60, signal=0)
    samples.loc["s041", ["dose", "y"]] = 17, 2 * 17 + 8
    result = diagnose(samples, covariates, **ASK)
    assert "decides much of the effect of dose" in result.warnings[0]
    assert "decides the effect of dose: s041" in str(result)
    result.write_page(tmp_path / "page.pdf")
    page = PdfReader(tmp_path / "page.pdf").pages[0].extract_text()
    assert "One sample" in page
    written = [path.read_text() for path in result.export(tmp_path)]
    shared = [page, result._repr_html_(), *result.warnings, *result.shareable_notes, *written]
    assert "s041" not in "".join(shared)


def test_the_unadjusted_estimate_is_least_squares(samples, covariates):
    found = diagnose(samples, covariates, **ASK, adjust="age").unadjusted["dose"]
    fit = stats.linregress(samples.dose, samples.y)
    wanted = stats.t.interval(0.95, 28, fit.slope, fit.stderr)
    assert (found.lower, found.upper) == pytest.approx(wanted)


@pytest.mark.parametrize("column", ["b_dose", "x_dose"])
@pytest.mark.parametrize(
    ("shift", "spread", "verdict"), [(0, 1, "fine"), (2, 1, "overconfident"), (0, 1.7, "too wide")]
)
def test_draws_are_judged_in_the_datas_units(samples, covariates, column, shift, spread, verdict):
    samples = samples.assign(y=50 * samples.y)
    reference = diagnose(samples, covariates, **ASK).reference.effects["dose"]
    law = stats.norm(reference.mean + shift * reference.sd, spread * reference.sd)
    draws = pd.DataFrame({column: law.ppf((np.arange(2000) + 0.5) / 2000), "sigma": 1})
    (prior,) = diagnose(samples, covariates, **ASK, draws=draws).to_dict()["priors"]
    assert (prior["tau2"], prior["verdict"]) == ("draws", verdict)
    effect = prior["effects"]["dose"]
    assert (effect["lower"], effect["upper"]) == pytest.approx(law.interval(0.95), rel=1e-3)


def test_each_factor_takes_a_baseline_and_the_event_is_the_second_level_as_in_r():
    rng = np.random.default_rng(1)
    levels = {"y": ["T2D", "healthy"], "arm": ["high", "low", "placebo"], "sex": ["F", "M"]}
    samples = {name: rng.choice(own, 60) for name, own in levels.items()}
    ask = {"response": "y", "interest": "arm,sex", "baseline": ["placebo", "M"]}
    found = diagnose(samples, rng.normal(size=(60, 20)), **ask, family="binomial").to_dict()
    assert found["event"] == "T2D"
    assert {own[0] for own in found["levels"].values()} >= {"placebo", "M"}


def test_outcomes_that_overlap_at_one_dose_get_a_warning():
    rng, dose = np.random.default_rng(1), np.arange(60) % 3
    samples = {"y": np.where(dose, 1, np.arange(60) % 2), "dose": dose}
    found = diagnose(
        samples, rng.normal(size=(60, 20)), response="y", interest="dose", family="binomial"
    )
    assert any("overlap at only one value of dose" in text for text in found.warnings)


@pytest.mark.parametrize(
    ("columns", "count", "message"),
    [(["dose", "x_dose"], 400, "2 columns that could hold"), (["x_dose"], 50, "has 50 draws")],
)
def test_an_exported_name_is_one_more_spelling(samples, covariates, columns, count, message):
    draws = pd.DataFrame(np.random.default_rng(0).normal(size=(count, len(columns))), None, columns)
    with pytest.raises(InputError, match=message):
        diagnose(samples, covariates, **ASK, draws=draws)


@pytest.mark.parametrize("strength", [0, 0.8])
def test_a_confounder_that_is_spread_over_the_covariates_is_warned_of(strength):
    rng = np.random.default_rng(1)
    C = rng.normal(size=(80, 8)) @ rng.normal(size=(8, 300)) + 2 * rng.normal(size=(80, 300))
    u = stats.zscore(C @ rng.normal(size=300))
    x = strength * u + 0.6 * rng.normal(size=80)
    found = diagnose({"y": x + u + rng.normal(size=80), "x": x}, C, response="y", interest="x")
    assert any("as a whole" in warning for warning in found.warnings) == bool(strength)


def judged_draws(data, effect, spread=1):
    law = stats.norm(effect.mean, spread * (effect.upper - effect.lower) / 3.92)
    draws = pd.DataFrame({"dose": law.ppf((np.arange(2000) + 0.5) / 2000)})
    return diagnose(*data, **ASK, draws=draws)


def test_draws_that_follow_the_advice_are_fine(confounded):
    advised = diagnose(*confounded, **ASK).advice[0].effects["dose"]
    (prior,) = judged_draws(confounded, advised).priors
    assert prior.effects["dose"].reference_mass < 0.1
    assert prior.verdict == "fine"


@pytest.mark.parametrize(("spread", "fault"), [(0.5, "too narrow"), (1.7, "1.7 times as wide")])
def test_draws_around_the_adjusted_answer_are_held_to_its_width(confounded, spread, fault):
    answer = diagnose(*confounded, **ASK).adjusted.effects["dose"]
    assert f"its interval is {fault}" in str(judged_draws(confounded, answer, spread))


def test_draws_as_wide_as_a_widened_answer_are_fine(simulate):
    samples, covariates = simulate(n=60, signal=0)
    samples.loc["s041", ["dose", "y"]] = 17, 2 * 17 + 8
    answer = diagnose(samples, covariates, **ASK).adjusted.effects["dose"]
    (prior,) = judged_draws((samples, covariates), answer).priors
    assert prior.effects["dose"].width_ratio > 1.5
    assert prior.verdict == "fine"


def test_a_flat_prior_that_removes_the_confounding_is_fine(confounded):
    samples, covariates = confounded
    (prior,) = diagnose(samples, covariates.iloc[:, :25], **ASK, prior="brms").priors
    assert prior.effects["dose"].reference_mass < 0.8
    assert prior.verdict == "fine"


def test_a_confounder_with_missing_values_is_warned_of(confounded):
    samples, covariates = confounded
    covariates.iloc[:8, 8] = np.nan
    assert not any("missing" in text for text in diagnose(samples, covariates, **ASK).warnings)
    covariates.iloc[:8, 7] = np.nan
    assert "g7 is missing in 8 samples" in diagnose(samples, covariates, **ASK).warnings[0]
    assert diagnose(samples, covariates, **ASK, adjust="g7").n == 72
