"""Tables that an earlier release wrote."""

import json
from itertools import product

import pandas as pd
import pyarrow
import pytest
from pyarrow import parquet

from prior_influence.errors import InputError
from prior_influence.study.results import Results

# As 0.2 held an experiment in its table's metadata.
EXPERIMENT = {
    "name": "e",
    "seed": 1,
    "replicates": 3,
    "generators": {"a": {"family": "normal"}, "g": {"family": "rademacher", "kurtosis": 1.0}},
    "n": ["6", "p/5"],
    "p": [40, 50],
    "tau2": ["1", "1/p"],
    "model": {
        "beta": [[1.0], [1.0, 2.0]],
        "sigma2": [1.0, 2.0],
        "sparse_count": [2],
        "sparse_effect": [1.0, 3.0],
    },
    "priors": {
        "normal": {"family": "normal", "df": None, "shape": None},
        "shared": {"family": "half_cauchy", "df": None, "shape": None},
    },
    "plugins": [],
    "plot": [],
    "claims": {"wide": {"metric": "width", "slope": None, "level": 1.0, "from_p": None}},
}
# And the order of its rows, slowest first.
AXES = {
    "generator": ["a", "g"],
    "n_rule": ["6", "p/5"],
    "prior": ["normal", "shared"],
    "sigma2": [1.0, 2.0],
    "beta": ["[1]", "[1, 2]"],
    "sparse_effect": [1.0, 3.0],
    "tau2": ["1", "1/p"],
    "p": [40, 50],
    "replicate": [0, 1, 2],
}


@pytest.fixture
def rows():
    keys = pd.DataFrame(product(*AXES.values()), columns=list(AXES))
    return keys.assign(width=keys.index + 0.5)


def test_a_table_of_0_2_is_read_with_each_value_in_its_cell(rows, tmp_path):
    about = json.dumps({"experiment": EXPERIMENT, "metrics": ["width"], "notes": []})
    table = pyarrow.Table.from_pandas(rows).replace_schema_metadata({"prior_influence": about})
    parquet.write_table(table, tmp_path / "replicates.parquet")
    results = Results.read(tmp_path)
    pd.testing.assert_frame_equal(results.replicates()[rows.columns], rows)
    assert results.experiment.claims["wide"].level == 1
    assert {curve.model.sparse_count for curve in results.curves()} == {2}


def test_a_table_of_0_1_holds_no_experiment_and_is_left_to_pandas(rows, tmp_path):
    rows.to_parquet(tmp_path / "replicates.parquet")
    with pytest.raises(InputError, match=r"Read it with pandas\.read_parquet"):
        Results.read(tmp_path)
