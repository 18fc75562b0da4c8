"""The papers' findings: what a run must show before the text may state each."""

import re
from dataclasses import replace
from runpy import run_path

import numpy as np
import pandas as pd
import pytest

from prior_influence.article.checks import run_checks
from prior_influence.article.theory import ARTICLE
from prior_influence.config.parse import parse_config
from prior_influence.report.run import Run
from prior_influence.study.results import Results
from prior_influence.study.simulate import simulate


@pytest.fixture
def load(home, monkeypatch):
    """The names in one of the papers' plug-ins."""

    def names(file):
        monkeypatch.syspath_prepend((home / "paper" / file).parent)
        return run_path(home / "paper" / file)

    return names


@pytest.fixture
def small(paper_config, home, monkeypatch):
    """Some of the paper's experiments, with these keys changed."""
    monkeypatch.chdir(home)  # from which the config names the comparison's files

    def run(names, **keys):
        grids = {name: paper_config["experiments"][name] | keys for name in names}
        config = parse_config(paper_config | {"experiments": grids})
        return {name: simulate(grid, trial=False) for name, grid in config.experiments.items()}

    return run


def test_a_finding_on_the_rivals_needs_its_cells_its_coverage_and_enough_replicates(load, small):
    def said(results):
        keys = "ours_rivals", 160, findings["RIVALS"], findings["rivals"]
        return findings["judged"](Run({"ours_rivals": results}, None, {}), *keys)

    def planted(replicates, adjusted):
        """We are three times as wide as the rivals on the genotypes, where they cover less."""
        metrics = {"covered": [], "bias": [], "width": [], "effective_draws": []}
        for curve in cells.curves():
            ours = curve.method.name == "adjusted"
            coverage = adjusted if ours else 0.5 if curve.method.name == "joint_selection" else 0.2
            metrics["covered"].append(np.arange(replicates) < coverage * replicates)
            width = 3 if ours and curve.generator == "populations" else 1
            for name, value in [("bias", 0.3), ("width", width), ("effective_draws", 500)]:
                metrics[name].append(np.full(replicates, value))
        grid = cells.experiment.model_copy(update={"replicates": replicates})
        return Results(grid, {key: 1.0 * np.array(own)[:, None] for key, own in metrics.items()})

    findings = load("confounding/confounding_findings.py")
    (cells,) = small(["ours_rivals"], n=42, p=50, replicates=2).values()
    found = said(planted(200, 0.95))
    supported = [key for key in findings["RIVALS"] if found[key].verdict == "supported"]
    assert supported == ["spread", "price"]
    assert (found["adjusted"], found["others"]) == ("0.95 to 0.95", "0.20 to 0.50")
    assert (found["price/spectra"], found["price/genotypes"]) == ("1.00 to 1.00", "3.0 to 3.0")
    assert said(planted(200, 0.8))["spread"].verdict == "refuted"
    assert said(cells)["spread"].verdict == "inconclusive"
    (fewer,) = small(["ours_rivals"], n=42, p=50, replicates=2, method="pcs").values()
    assert said(fewer)["spread"].verdict == "untested"


def test_a_finding_rests_on_its_own_experiments_and_the_verdicts_expected(load, small):
    def verdict(results, finding):
        return findings(Run(results, checks, {}, ARTICLE))[f"finding/{finding}"].verdict

    findings, checks = load("source/claim_findings.py")["findings"], run_checks(1)
    (own,) = small(["lemma4"], n=2, generator="normal", tau2=1, replicates=10).values()
    wrong = replace(own, metrics=own.metrics | {"kl_prior": own.metrics["mean_norm"]})
    elsewhere = replace(wrong, experiment=own.experiment.model_copy(update={"name": "opening"}))
    short = small(["lemma4"], n=2, p=10, generator="normal", tau2=1, replicates=10)
    assert verdict({"lemma4": own, "opening": elsewhere}, "lemma4") == "supported"
    assert verdict({"lemma4": wrong}, "lemma4") == "refuted"
    assert verdict(short, "lemma4") == "inconclusive"
    assert verdict(short, "theorem5") == "untested"
    assert verdict(short, "corrections") == "supported"
    checks.loc[checks.check == "opposite rows: norm of Gamma", "value"] = 0  # as Theorem 3 has it
    assert verdict(short, "corrections") == "refuted"


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [({}, "supported"), ({"p": 3}, "refuted"), ({"replicates": 3}, "inconclusive")],
)
def test_the_finding_on_the_conjugate_interval_allows_for_monte_carlo_error(
    load, small, keys, verdict
):
    results = small(["unknown"], **{"p": 1e6, "replicates": 20} | keys)
    found = load("source/prior_tables.py")["conjugate"](Run(results, None, {}))
    assert found["finding/conjugate"].verdict == verdict


def test_a_main_table_has_each_curves_own_slope_beside_its_prediction(load, small):
    results = small(["theorem2"], n=[3, 4], tau2=["1/p^1.5", "reml"], replicates=10)
    (table,) = load("source/main_tables.py")["tables"](Run(results, run_checks(1), {}, ARTICLE))[
        "theorem2"
    ]
    predicted, _, unpredicted = table.partition("No prediction")
    assert "& $-1/2$ & $-1$ &" in predicted
    assert (predicted.count("supported"), unpredicted.count("REML")) == (4, 4)
    slopes = re.findall(r"1\.5}\$ & \$(\S+)\$", predicted)
    assert list(map(float, slopes)) == pytest.approx([-0.5] * 4, abs=0.01)
    assert len(set(slopes)) > 1


def test_a_slope_that_cannot_be_tested_is_described_and_each_page_has_its_prediction(load, small):
    keys = {"n": list(range(2, 27)), "p": [1e13, 1e14, 1e15], "tau2": "log(p)/p", "replicates": 2}
    run = Run(small(["theorem2"], **keys), run_checks(1), {}, ARTICLE)
    pieces = load("source/main_tables.py")["tables"](run)["theorem2"]
    assert len(pieces) == 2
    assert all("Predicted" in piece.partition("midrule")[2].partition("&")[0] for piece in pieces)
    # 1/(1 + log p) has the slope −1/(1 + log p), and 1/log p is predicted.
    assert "& $-0.031$ & $-0.062$ &" in pieces[0]
    assert r"normal & $2$ & $(\log p)/p$ & ($-0.03$)" in pieces[0]


def test_the_tests_that_only_the_higher_level_spares_are_counted(load):
    # With 20 replicates, the half-widths are 2.86 errors at 99% and 4.90 at 99.99%.
    rows = pd.DataFrame({"measured": [-1.14, -0.86, -1.12, np.nan, -1.2]}).assign(
        verdict=["inconclusive"] * 4 + ["refuted"], predicted=-1, tolerance=0.1, mcse=0.01
    )
    assert load("source/claim_findings.py")["spared"](rows.assign(replicates=20)) == 2


def test_the_half_way_point_is_that_of_a_known_curve(load, small):
    (curve,) = small(["phase"], n=2, tau2=1, p=[10, 100, 1e4], replicates=2)["phase"].curves()
    trace = np.tile(2 / (1 + curve.p[:, None] / 300), 2)
    half_way = load("source/main_tables.py")["half_way_point"]
    assert half_way(replace(curve, metrics={"gamma_trace": trace})) == pytest.approx(300)
    assert half_way(replace(curve, metrics={"gamma_trace": 0 * trace + 2})) is None


@pytest.mark.parametrize("folder", ["source", "confounding"])
def test_the_bibliography_holds_what_is_cited_and_no_more(home, folder):
    source = home / "paper" / folder
    text = " ".join(file.read_text() for file in source.glob("*.tex"))
    cited = {key for keys in re.findall(r"\\cite[tp]{(.*?)}", text) for key in keys.split(",")}
    assert cited == set(re.findall(r"@\w+{(\w+),", (source / "references.bib").read_text()))
