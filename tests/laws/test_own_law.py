from textwrap import indent

import numpy as np
import pytest

from prior_influence import digests
from prior_influence.config.parse import parse_law
from prior_influence.errors import InputError
from prior_influence.laws.chunks import Chunk, unpack


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(body, top="", **keys):
        source = f"import numpy as np\n{top}\ndef columns(rng, n, k=3):\n{indent(body, '    ')}\n"
        (tmp_path / "laws.py").write_text(source)
        return parse_law("law", {"family": "laws.py:columns", **keys})

    return make


def draw(law, replicates=range(3)):
    return Chunk(1, law, 2, (4, 10), replicates, "mine").draw()


def test_values_are_taken_as_they_are_and_state_is_kept(own):
    law = own("j = 0\nwhile True:\n    j += 1\n    yield np.full((n, k), j)", k=4.0)
    np.testing.assert_array_equal(unpack(draw(law), 2)[2, :, 0, 0, 1], [4, 4 + 16 + 18])


def test_modifiers_leave_a_kept_block_alone(own):
    law = own("block = np.ones((n, k))\nwhile True:\n    yield block", decay=1)
    assert draw(law)[0, 1, 0, 0] == pytest.approx(np.sum(1 / np.arange(1, 11) ** 2))


@pytest.mark.parametrize(
    ("top", "values"),
    [
        ("", "np.random.normal(size=(n, k))"),
        ("np.random.seed(0)", "np.random.normal(size=(n, k))"),
        ("import random", "np.full((n, k), random.random())"),
        ("shared = np.random.default_rng(0)", "shared.normal(size=(n, k)) + rng.random()"),
        ("", "rng.spawn(1)[0].normal(size=(n, k))"),
    ],
)
def test_global_state_does_not_pass_between_replicates(own, top, values):
    law = own(f"while True:\n    yield {values}", top)
    together = draw(law)
    np.testing.assert_array_equal(draw(law, range(2, 3))[0], together[2])
    assert not np.allclose(together[0], together[1])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "yield np.ones((n, 5))\n1 / 0",
            "p = 10, replicate 0: .*ZeroDivisionError at laws.py, line 5",
        ),
        ("yield np.ones((n, 5))", "p = 10, replicate 0: it stopped"),
        ("yield np.ones((k, n))", r"p = 4, .*shape \(3, 2\)"),
        ("yield np.ones(n)", r"shape \(2,\)"),
        ("while True:\n    yield np.ones((n, 0))", r"shape \(2, 0\)"),
        ("yield np.full((n, k), np.nan)", "NaN"),
        ("while True:\n    yield np.full((n, k), 1e200)", "overflow"),
        ("return np.ones((n, 20))", "must `yield`"),
        ("yield exit(0)", "SystemExit"),
    ],
)
def test_errors_name_the_generator_and_the_cell(own, body, message):
    with pytest.raises(InputError, match=f"generator 'mine' .* n = 2, .*{message}"):
        draw(own(body))


def test_what_the_law_imports_or_is_given_is_part_of_its_source(own, tmp_path):
    sources = set()
    for module, panel in ["11", "21", "22"]:
        (tmp_path / "beside.py").write_text(f"x = {module}")
        (tmp_path / "panel.txt").write_text(panel)
        law = own("yield", "import beside", k="panel.txt")
        sources.add((law.definition, law.source))
    assert len(sources) == 3
    assert len({definition for definition, _ in sources}) == 1


def test_a_wrong_name_is_refused_before_the_file_runs(own):
    with pytest.raises(InputError, match=r"takes no 'kk'\. Did you mean 'k'"):
        own("yield", "1 / 0", kk=2)
    with pytest.raises(InputError, match="Did you mean 'columns'"):
        parse_law("law", {"family": "laws.py:colums"})
    with pytest.raises(InputError, match=r"does not parse.*line 4"):
        own("yield )")


@pytest.mark.parametrize(
    "value",
    ["data/a.txt", ["x", "data/a.txt"], {"k": ["data/a.txt"]}, "data", ".", "data/*.txt", "data/a"],
    ids=str,
)
def test_a_data_file_is_watched_however_it_is_named(own, tmp_path, value):
    for folder in ("data", "results"):
        (tmp_path / folder).mkdir()
    sources = []
    for text, result in ["11", "12", "22"]:
        (tmp_path / "data/a.txt").write_text(text)
        (tmp_path / "results/b.csv").write_text(result)
        sources.append(own("yield", k=value).source)
    assert sources[0] == sources[1] != sources[2]


def test_two_files_that_swap_contents_are_another_source(own, tmp_path):
    sources = set()
    for a, b in ["12", "21"]:
        (tmp_path / "a").write_text(a)
        (tmp_path / "b").write_text(b)
        sources.add(own("yield", k=["a", "b"]).source)
    assert len(sources) == 2


def test_declaring_iid_entries_gives_moments_and_keeps_the_draws(own):
    body = "while True:\n    yield rng.laplace(0, 0.5**0.5, (n, 500))"
    plain, declared = own(body), own(body, iid=True)
    assert (plain.sd, declared.sd, declared.kurtosis) == (None, 1, pytest.approx(6, rel=0.05))
    np.testing.assert_array_equal(draw(plain), draw(declared))


def test_the_kurtosis_follows_a_file_whose_path_is_computed(own, tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_memory", [tmp_path / "memory"])
    body = "while True:\n    yield rng.choice(np.loadtxt('values' + '.txt'), (n, 500))"
    for values, kurtosis in [("-1 1", 1), ("-2 2 0 0 0 0 0 0", 4)]:
        (tmp_path / "values.txt").write_text(values)
        assert own(body, iid=True).kurtosis == pytest.approx(kurtosis, rel=0.05)


def test_a_data_file_that_the_code_names_is_watched(own, tmp_path):
    sources = set()
    for text in "12":
        (tmp_path / "sd.txt").write_text(text)
        sources.add(own("yield np.loadtxt('sd.txt')").source)
    assert len(sources) == 2


def test_a_file_that_the_code_names_is_among_those_that_a_job_guards(own, tmp_path):
    (tmp_path / "scale.txt").write_text("1")
    assert own("yield", "scale = open('scale.txt')").files == ["laws.py", "scale.txt"]
