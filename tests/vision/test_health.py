"""Yellow and brown shares, on simulated plants of which known parts are painted."""

import itertools

import cv2
import numpy as np
import pytest

import edge
from edge.capture.greenhouse.texture import grain
from tests.support.commands import scene

GRID = {"rows": 2, "columns": 3}
YELLOW_BGR, BROWN_BGR, STRAW_BGR = (60, 195, 215), (55, 95, 140), (115, 175, 200)


def tray(**options):
    return scene(17.5, 960, 640, **options)


def painted(drawn, yellow, brown):
    """Each plant gets a wedge of each colour, with that share of its pixels. Leaves keep their shading."""
    bgr = drawn.bgr.copy()
    for plant in range(1, drawn.labels.max() + 1):
        rows, columns = np.nonzero(drawn.labels == plant)
        turn = (np.arctan2(rows - rows.mean(), columns - columns.mean()) + plant) % (2 * np.pi)
        place = turn.argsort().argsort() / len(turn)
        grey = bgr[rows, columns].mean(axis=1, keepdims=True)
        for colour, wedge in (YELLOW_BGR, place < yellow), (BROWN_BGR, place >= 1 - brown):
            shaded = colour * np.sqrt(grey[wedge] / grey.mean())
            bgr[rows[wedge], columns[wedge]] = shaded.clip(0, 255)
    return bgr


def with_shrivelled_leaves(drawn):
    """Small, creased leaves of straw colour lie on each plant, on thin stalks. Also returns their shares."""
    bgr, rng, known = drawn.bgr.copy(), np.random.default_rng(0), []
    creases = np.exp(0.15 * grain(rng, drawn.labels.shape, 8))[..., None]
    for plant in range(1, drawn.labels.max() + 1):
        living = drawn.labels == plant
        outlines, _ = cv2.findContours(np.uint8(living), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        outline = max(outlines, key=len)[:, 0]
        centre, dead = outline.mean(axis=0), np.zeros(living.shape, np.uint8)
        for base in outline[:: len(outline) // 7]:
            tip = centre + 0.85 * (base - centre)
            cv2.fillPoly(dead, [np.int32(tip + rng.normal(0, 0.055 * np.sqrt(living.sum()), (9, 2)))], 1)
            cv2.line(dead, np.int32((centre + base) / 2), np.int32(tip), 1, 2)
        dead = cv2.dilate(dead, np.ones((2, 2), np.uint8)) > 0
        bgr[dead] = (STRAW_BGR * creases[dead]).clip(0, 255)
        known.append(dead.sum() / (dead | living).sum())
    return bgr, known


def shares(bgr, **settings):
    plants = edge.segment(bgr, grid=GRID, **settings).plants
    assert len(plants) == 6
    return np.array([(plant.traits.yellow_share, plant.traits.brown_share) for plant in plants])


@pytest.mark.parametrize(
    ("ground", "cultivar"),
    [
        *itertools.product(["raft", "terracotta", "wood"], ["green", "dark", "red", "purple"]),
        *itertools.product(["soil"], ["green", "dark", "purple"]),
    ],
)
def test_healthy_plants_of_any_colour_are_neither_yellow_nor_brown(ground, cultivar):
    plants = edge.segment(tray(ground=ground, cultivars=(cultivar,)).bgr, grid=GRID).plants
    assert len(plants) == 6
    for traits in (plant.traits for plant in plants):
        assert traits.yellow_share < 0.05
        if traits.brown_share is None:
            assert ground in ("terracotta", "wood")
            assert "colour of dead leaves" in traits.colour_reason
        else:
            assert traits.brown_share < 0.05


def test_a_frame_of_only_red_heads_and_soil_looks_lit_by_magenta_and_is_not_called_brown():
    assert shares(tray(cultivars=("red",)).bgr).tolist() == [[None, None]] * 6


@pytest.mark.parametrize("ground", ["soil", "raft"])
@pytest.mark.parametrize("known", [(0.1, 0), (0.5, 0), (0, 0.1), (0, 0.3), (0.25, 0.2)])
def test_known_shares_are_found(ground, known):
    """Brown may be null on brown soil, but what is given must be right."""
    yellow, brown = shares(painted(tray(ground=ground), *known)).T.tolist()
    given = [share for share in brown if share is not None or ground != "soil"]
    assert yellow == pytest.approx([known[0]] * 6, abs=0.05)
    assert given == pytest.approx([known[1]] * len(given), abs=0.05)


@pytest.mark.parametrize("ground", ["soil", "raft"])
def test_small_shrivelled_leaves_of_straw_colour_are_brown(ground):
    bgr, known = with_shrivelled_leaves(tray(ground=ground))
    yellow, brown = shares(bgr).T.tolist()
    assert min(known) > 0.08
    assert brown == pytest.approx(known, abs=0.05)
    assert max(yellow) < 0.05


@pytest.mark.parametrize(
    ("lamp", "channel", "cause"),
    [("magenta", "auto", "light"), ("sodium", "auto", "light"), ("infrared", "noir", "light")],
)
def test_under_light_that_hides_colour_there_are_areas_and_no_shares(lamp, channel, cause):
    plants = edge.segment(tray(lamp=lamp).bgr, grid=GRID, channel=channel).plants
    assert len(plants) == 6
    for traits in (plant.traits for plant in plants):
        assert traits.area > 1000
        assert (traits.yellow_share, traits.brown_share) == (None, None)
        assert cause in traits.colour_reason


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda bgr: cv2.cvtColor(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), "no colour"),
        (lambda bgr: bgr // 12, "too little light"),
    ],
    ids=["grey", "dark"],
)
def test_a_plant_that_shows_no_colour_has_no_shares(spoil, cause):
    drawn = tray()
    traits = edge.traits(spoil(drawn.bgr), drawn.labels)[1]
    assert (traits.yellow_share, traits.brown_share) == (None, None)
    assert cause in traits.colour_reason


def test_a_speck_and_an_empty_pot_have_no_shares():
    labels = np.zeros((640, 960), np.uint16)
    labels[160:165, 160:165] = 2
    empty, speck = edge.traits(tray().bgr, labels).values()
    assert (empty.yellow_share, empty.colour_reason) == (None, None)
    assert (speck.yellow_share, speck.colour_reason) == (
        None,
        "too little of the plant shows to tell its colours",
    )


def test_a_pots_confidence_falls_only_where_its_plant_is_hard_to_see():
    bgr = tray().bgr
    clear = [plant.confidence for plant in edge.segment(bgr, grid=GRID).plants]
    cell = bgr[:320, :320]
    cell[:] = 0.75 * cv2.GaussianBlur(cell, (0, 0), 40) + 0.25 * cv2.GaussianBlur(cell, (0, 0), 5)
    veiled = [plant.confidence for plant in edge.segment(bgr, grid=GRID).plants]
    assert min(clear) > 0.9
    assert veiled[0] < clear[0] - 0.05
    assert veiled[1:] == pytest.approx(clear[1:], abs=0.03)
