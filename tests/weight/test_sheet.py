"""Weighings, as spreadsheets save them and people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.weighings import Weighings

HEADER = "leaf_area_cm2;fresh_g\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Weighings.read(path)

    path = tmp_path_factory.mktemp("sheet") / "weighings.csv"
    return read


def pairs(weighings):
    assert weighings.fault is None
    return [number for plant in weighings.plants for number in plant[:2]]


@pytest.mark.parametrize(
    "text",
    [
        "leaf_area_cm2,fresh_g\n126.8,24.9\n1250,0.5\n30,7",
        "\ufeffTrial;;\r\n\r\nPlant;Fresh_G;LEAF_AREA_CM2\r\na;24,9;126,8\r\n;;\r\nb;0,5;1.250\r\nc;7;30\r\n",
        'leaf_area_cm2,fresh_g\n"126,8","24,9"\n"1 250,0",",5"\n30,7',
        'leaf_area_cm2,fresh_g\n126.8,24.9\n"1,250",.5\n30.,+7',
        "leaf_area_cm2\tfresh_g\n126.8 cm²\t24.9g\n0.125 m2\t500 mg\n3000 mm^2\t0.007 KG",
        "Leaf area (cm²),Fresh [g]\n126.8,24.9\n1250,0.5\n30,7",
        HEADER + "126.800;24.900\n1'250.000;0.500\n3.0E+01;7.000",
        HEADER + "(cm²);(g)\n126,8;24,9\n55;\n60;n/a\n0;0\n-;3\n" + HEADER + "1\u202f250;0,5\n30;7\nBy Ana;",
        HEADER + "126,8;24,9\n1250;0,5\n30;7\n1406,8;32,4",
        "pot;" + HEADER + "1;126,8;24,9\n2;1250;0,5\n3;30;7\nMean;468,9;10,8\nTotal:;1406,8;32,4",
    ],
)
def test_each_spelling_gives_the_same_plants(read, text):
    assert pairs(read(text)) == pytest.approx([126.8, 24.9, 1250, 0.5, 30, 7])


@pytest.mark.parametrize("mark", ".,")
def test_three_decimals_throughout_are_decimals(read, mark):
    assert pairs(read(HEADER + "126.800;24.900\n30.000;7.125".replace(".", mark))) == [126.8, 24.9, 30, 7.125]


@given(st.floats(0.01, 99_999), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_is_read_in_any_country(read, area, marks):
    cell = f"{area:,.2f}".translate(str.maketrans(",.", marks))
    assert pairs(read(f"{HEADER}{cell};7")) == [round(area, 2), 7]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (HEADER + "30;7\n1.250;9", 'line 3: "1.250" may be 1.25 or 1250'),
        (HEADER + "30,5;7.5\n1,250;9", 'line 3: "1,250" may be 1.25 or 1250'),
        (HEADER + "30;7 oz", 'line 2: cannot read "7 oz" as fresh_g'),
        (HEADER + "30 g;7", 'cannot read "30 g" as leaf_area_cm2'),
        (HEADER + "cm2;kg\n30;7", "fresh_g cannot be in kg"),
        (HEADER + "30;-7", 'cannot read "-7"'),
        (HEADER + "30;1.2.3", 'cannot read "1.2.3"'),
        (HEADER + "30;7 8", 'cannot read "7 8"'),
        (HEADER + "30;1e30", "no plant has a fresh_g of 1e+30"),
        ("leaf_area_cm2,fresh_g\n126,8,24,9", "more cells than columns"),
        ("leaf_area_cm2,weight\n30,7", 'no column "fresh_g"'),
        ("area,weight\n30,7", "name two of its columns leaf_area_cm2 and fresh_g"),
        (HEADER.encode("utf-16"), "not UTF-8"),
        (HEADER + "30;7\n" * 50_000, "up to 0.2 MB"),
    ],
    ids=lambda text: text[-20:],
)
def test_what_is_unclear_is_a_fault_that_names_the_place(read, text, fault):
    weighings = read(text)
    assert (fault in weighings.fault, weighings.plants) == (True, ())
