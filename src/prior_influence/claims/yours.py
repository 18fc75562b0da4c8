"""What a user claims: under an experiment's `claims:`, or by declaring a law `iid`."""

from prior_influence.claims import windows
from prior_influence.claims.evidence import Claim, Level, OnCurve, OwnRate, Rate
from prior_influence.config.experiment import Experiment, OwnClaim
from prior_influence.model.arrays import Array
from prior_influence.study.curve import Curve
from prior_influence.study.theory import is_declared

__all__ = ["DECLARED", "YOURS", "own_claims"]

YOURS = "yours"

DECLARED = Claim(
    "declared-iid",
    "your law",
    r"the law's entries are iid, with mean 0 and variance 1",
    r"$G/p\to I$ with slope $-1/2$, and its constant",
    (
        Level("entry_variance", 1, windows.settled, 0.02, decade=False),
        # A mean, or correlated rows, would stop the fall. With n = 1, ±1 entries have no error.
        Rate("gram_error", -0.5, windows.settled, when=lambda curve: curve.n > 1),
        # Correlated columns leave the slope as it is. The tolerance allows for a measured κ.
        Level(
            "scatter_ratio", 1, windows.settled, 0.5, when=lambda curve: curve.n > 1, decade=False
        ),
    ),
    setting=lambda curve: (
        is_declared(curve.law)
        and curve.n_rule.fixed
        and curve.columns["tau2"] == curve.experiment.tau2[0]  # G is the same under every rule
    ),
)


def own_claims(experiment: Experiment) -> list[Claim]:
    """Each applies to every curve that has its metric. Its text is for the report to write."""
    return [_claim(id, entry) for id, entry in experiment.claims.items()]


def _claim(id: str, entry: OwnClaim) -> Claim:
    def window(curve: Curve, p: Array) -> windows.Mask:
        return p >= (entry.from_p or 1)

    test: OnCurve
    if entry.slope is not None:
        test = OwnRate(entry.metric, entry.slope, window, entry.tolerance)
    else:
        assert entry.level is not None
        test = Level(entry.metric, entry.level, window, entry.tolerance, decade=False)
    return Claim(id, YOURS, "", "", (test,), setting=lambda curve: curve.has(entry.metric))
