"""Other programs, used as they document themselves."""

import os
import subprocess
import sys
from io import BytesIO, StringIO

import joblib
import pytest
from preflibtools.instances import OrdinalInstance, sanity

import rankbook as rb

GOALS = rb.datasets.political_goals()


def test_a_backend_without_generators_gives_the_same_resamples():
    fit = rb.fit(GOALS, "angle")
    with joblib.parallel_config("multiprocessing"):
        assert fit.bootstrap(4, n_jobs=2).replicates.equals(fit.bootstrap(4, n_jobs=1).replicates)


def test_results_print_where_greek_cannot():
    code = "import rankbook as rb; print(rb.Angle({'caf\\xe9': 1, '\\u03ba\\u03b1': 2}, 3))"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout
    heading, *table = printed.decode("cp1252").splitlines()
    assert heading == r"angle model: café > \u03ba\u03b1"
    assert table[1].split() == ["kappa", "3.000"] and table[2].startswith("theta café")
    assert len(set(map(len, table))) == 1


@pytest.mark.parametrize(
    ("orderings", "kind"),
    [
        (["ABC", "CAB", "ABC"], "soc"),
        (["ABC", "C", "BA"], "soi"),
        (["ABC", ["B", ("A", "C")]], "toc"),
        (["C", ["B", ("A", "C")]], "toi"),
    ],
)
def test_preflib_files_pass_preflibs_own_checks(orderings, kind, tmp_path):
    data, path = rb.Rankings.from_orderings(orderings, unranked="last"), tmp_path / f"votes.{kind}"
    data.to_preflib(path, modification_type="synthetic")
    instance = OrdinalInstance(str(path))
    assert sanity.orders(instance) == [] and sanity.metadata(instance) == []
    assert (instance.modification_type, instance.num_voters) == ("synthetic", len(orderings))
    for other in {"soc", "soi", "toc", "toi"} - {kind}:
        with pytest.raises(ValueError, match=rf"End the name in \.{kind}"):
            data.to_preflib(tmp_path / f"votes.{other}")


def test_a_preflib_header_that_counts_other_alternatives_is_noted():
    file = StringIO()
    GOALS.to_preflib(file)
    assert rb.read(StringIO(file.getvalue())).notes == ()
    (note,) = rb.read(StringIO(file.getvalue().replace("ALTERNATIVES: 4", "ALTERNATIVES: 9"))).notes
    assert "says 9 alternatives but names 4" in note


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("чай,кофе,сок", "cp1251"),
        ("καφές,τσάι,νερό", "cp1253"),
        ("寿司,天ぷら,そば", "cp932"),
        ("绿茶,咖啡,果汁", "gbk"),
    ],
)
def test_another_alphabet_is_never_garbled(names, encoding):
    content = f"{names}\n1,2,3\n2,1,3\n".encode(encoding)
    assert rb.read(BytesIO(content), layout="ranks", encoding=encoding).items == tuple(names.split(","))
    with pytest.raises(ValueError, match="encoding="):
        rb.read(BytesIO(content), layout="ranks")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda folder: rb.save_table(GOALS.ranks, folder / "table.xls"), r"End the name in \.xlsx"),
        (lambda folder: GOALS.to_preflib(folder / "a.soc", "typed"), "modification_type must be"),
        (lambda folder: rb.read(StringIO("a::b\n1::2"), delimiter="::"), "one character"),
        (lambda folder: rb.read(StringIO("a,b\n1,2"), delimiter=""), "one character"),
        (lambda folder: rb.datasets.sushi(folder=__file__), "not the sushi archive"),
    ],
)
def test_a_librarys_refusal_is_a_value_error(call, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        call(tmp_path)
    assert list(tmp_path.iterdir()) == []
