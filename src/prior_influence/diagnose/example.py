"""The example data: one lignocellulose ethanol fermentation, watched by infrared spectroscopy.

The data are those of Cabaneros Lopez, Udugama, Thomsen, Roslander, Junicke, Mauricio Iglesias
and Gernaey, "Transforming data into information: a parallel hybrid model for real-time state
estimation in lignocellulose ethanol fermentations", as the chemotools package (MIT) ships them.
"""

import csv
import os
from importlib.metadata import distribution
from pathlib import Path

from prior_influence.diagnose.present.export import write_new

__all__ = ["write_example"]

# The spectra carry no times. This spreads all 1,629 evenly over the run's 33.9 hours.
_SPECTRA_PER_HOUR = 48


def write_example(folder: str | os.PathLike[str]) -> list[Path]:
    """Write `samples.csv` and `covariates.csv` in `folder`, and return their paths.

    They hold 34 HPLC samples (`hours`, `ethanol`, and `sugar`, which is glucose plus xylose),
    and the spectrum nearest to each at 1,047 wavenumbers. A different file is never replaced.
    """
    header, *spectra = _shipped("fermentation_spectra.csv")
    samples = ["id,hours,ethanol,sugar\n"]
    covariates = [",".join(["id", *(f"w{float(name):.0f}" for name in header.split(","))]) + "\n"]
    for number, row in enumerate(csv.DictReader(_shipped("fermentation_hplc.csv"))):
        hours, sugar = float(row["time"]), float(row["glucose"]) + float(row["xylose"])
        samples.append(f"s{number:02},{hours},{float(row['ethanol'])},{sugar}\n")
        covariates.append(f"s{number:02},{spectra[round(_SPECTRA_PER_HOUR * hours)]}\n")

    return write_new(folder, {"samples.csv": samples, "covariates.csv": covariates})


def _shipped(name: str) -> list[str]:
    # Found, not imported: importing chemotools loads scikit-learn.
    path = distribution("chemotools").locate_file(f"chemotools/datasets/data/{name}")
    return Path(str(path)).read_text(encoding="utf-8").splitlines()
