"""One file as a matrix, whatever surrounds its numbers."""

import bz2
import gzip
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from prior_influence.errors import InputError
from prior_influence.files import read_matrix

RNG = np.random.default_rng(2)
IDS = [f"s{i}" for i in range(9)]
REALS = pd.DataFrame(RNG.normal(size=(9, 7))).add_prefix("g")
COUNTS = pd.DataFrame(RNG.integers(0, 10**4, (9, 7))).add_prefix("g")
GENOTYPES = pd.DataFrame(RNG.integers(0, 3, (9, 7))).add_prefix("g")


def geo(frame):
    table = frame.set_axis([f"GSM{i}" for i in range(9)]).T.rename_axis("ID_REF")
    return (
        '!Series_title\t"A 5" title"\n\n!Sample_title\t"a"\t"b"\n!series_matrix_table_begin\n'
        + table.to_csv(sep="\t", quoting=2)
        + "!series_matrix_table_end\n"
    )


def led_by(frame, sep=",", header=True, **columns):
    return pd.DataFrame(columns).join(frame).to_csv(sep=sep, header=header, index=False)


TEXTS = {
    "text ids": lambda f: led_by(f, cow=IDS),
    "numbered ids": lambda f: led_by(f, cow=np.arange(9) * 7 + 100),
    "no ids": lambda f: f.to_csv(index=False),
    "row numbers": lambda f: f.to_csv(),
    "row numbers and ids": lambda f: f.set_axis(IDS).reset_index(names="cow").to_csv(),
    "ids last": lambda f: f.assign(cow=IDS).to_csv(index=False),
    "wavenumbers": lambda f: f.set_axis(428.5 + np.arange(7), axis=1).to_csv(index=False),
    "numbered columns": lambda f: f.set_axis(range(7), axis=1).to_csv(index=False),
    "ids and no header": lambda f: led_by(f, header=False, cow=IDS),
    "pedigree": lambda f: led_by(f, " ", FID=1, IID=IDS, PAT=0, MAT=0, SEX=1, PHENOTYPE=-9),
    "FID, IID and no header": lambda f: led_by(f, " ", False, FID=[1, 2, 3] * 3, IID=range(9)),
    "GEO": geo,
}


@pytest.mark.parametrize("frame", [REALS, COUNTS, GENOTYPES], ids=["reals", "counts", "genotypes"])
@pytest.mark.parametrize("form", TEXTS)
def test_only_the_numbers_are_read(tmp_path, frame, form):
    (path := tmp_path / "matrix.txt").write_text(TEXTS[form](frame))
    assert read_matrix(path).dtype == np.float64
    np.testing.assert_array_equal(read_matrix(path), frame)


@pytest.mark.parametrize("frame", [REALS, GENOTYPES], ids=["reals", "genotypes"])
def test_bare_numbers(tmp_path, frame):
    np.savetxt(path := tmp_path / "matrix.txt", frame)
    np.testing.assert_array_equal(read_matrix(path), frame)


def zipped(path, *names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, REALS.to_csv())
    return path


@pytest.mark.parametrize(
    ("suffix", "module"), {"gz": gzip, "bgz": gzip, "bz2": bz2, "xz": lzma}.items()
)
def test_compression(tmp_path, suffix, module):
    packed = module.compress(REALS.to_csv().encode())
    (path := tmp_path / f"matrix.csv.{suffix}").write_bytes(packed)
    np.testing.assert_array_equal(read_matrix(path), REALS)
    for damaged in (packed[:-20], b"plain,text"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="Cannot read"):
            read_matrix(path)


def test_a_zip_holds_one_file(tmp_path):
    path = tmp_path / "matrix.zip"
    np.testing.assert_array_equal(read_matrix(zipped(path, "a.csv", "__MACOSX/._a.csv")), REALS)
    with pytest.raises(InputError, match="holds 2 files"):
        read_matrix(zipped(path, "a.csv", "b.csv"))


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_not_the_data(tmp_path, state):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        COUNTS.to_excel(book, sheet_name="old")
        GENOTYPES.to_excel(book, sheet_name="new")
        book.book.active = 1
        book.sheets["old"].sheet_state = state
    np.testing.assert_array_equal(read_matrix(path), GENOTYPES)


def test_minus_nine_is_missing_among_genotypes_only(tmp_path):
    frame = GENOTYPES.assign(dosage=RNG.uniform(0, 2, 9), change=np.arange(9.0))
    frame.iloc[4] = -9
    frame.to_csv(path := tmp_path / "matrix.csv")
    frame.iloc[4, :-1] = np.nan
    np.testing.assert_array_equal(read_matrix(path), frame)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5\n", "plink --vcf '.*a b.txt' .*--make-bed"),
        ("id,a,b\ns1,1,2\ns2,inf,3\n", r"line 3 \(s2\), column 'a': inf is infinite"),
        ("id,a,b\ns1,1,2\ns2,low,3\ns3,4,4\n", "'low' is not a number"),
        ("a,b,remarks\n1.5,2,\n0.5,3,redone\n2.5,4,\n", "'redone' is not a number"),
        ("FID IID\nf s1\nf s2\n", "no numbers"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, message):
    (path := tmp_path / "a b.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_matrix(path)


def test_text_needs_no_pandas(tmp_path):
    REALS.to_csv(path := tmp_path / "matrix.csv")
    code = "import sys, prior_influence.files as f; f.read_matrix(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert "pyarrow" in modules
    assert "pandas" not in modules


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a b.ped", r"\.ped file .*plink --file '.*/a b' --make-bed"),
        ("g.VCF.gz", r"a VCF.*plink --vcf .*g\.VCF\.gz"),
        ("g.tped", "--tfile .*--allow-extra-chr --chr-set 95$"),
        ("g.pgen", r"genotypes\.raw: plink2 --pfile \S*/g --allow-extra-chr --export A "),
        ("g.bgen", r"genotypes\.raw: plink2 --bgen .*g\.sample .*--chr-set 95 --export A "),
        ("g.hmp.txt", "a HapMap file"),
        ("k.rel.bin", "binary relationship matrix.*--make-grm-bin"),
        ("k.grm.gz", "GCTA's relationship matrix"),
        ("data.RData", "write.csv"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, name, message):
    (tmp_path / name).write_text(REALS.to_csv())
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / name)
