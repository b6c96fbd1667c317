"""Colour cards, drawn into the simulated greenhouse."""

import functools
import subprocess
import sys

import cv2
import numpy as np
import pytest

import edge
from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.vision.card.chart import CENTRES, FOLIAGE, GREEN, REFERENCE_BGR, YELLOW_GREEN, projected
from edge.vision.card.correction import fit_correction
from edge.vision.card.reading import read_card
from edge.vision.card.search import find_card
from tests.support.benches import as_taken
from tests.support.cards import pose, relit, with_card

SIZE, MIDDLE = (800, 600), (400, 300)
GRID = {"rows": 3, "columns": 3}
FLAT = pose(MIDDLE, 24, turn_deg=10)
LIGHTS = [
    {},
    {"gains": (0.45, 0.8, 1.1)},
    {"gains": (1.15, 0.85, 0.55), "contrast": 0.5},
    {"gains": (0.9, 0.35, 1.0), "crosstalk": 0.2},
    {"gains": (0.25, 0.4, 0.3), "gamma": 0.8, "flare": 0.01},
    {"gains": (1.0, 1.2, 1.0), "gamma": 1.6},
]


@functools.cache
def tray(day=12.5, **options):
    """Eight plants round an empty place."""
    return Greenhouse(*SIZE, rows=3, columns=3, missing={5: 0}, noise_levels=0, **options).render(day)


def carded(colours=REFERENCE_BGR):
    return with_card(tray().bgr, FLAT, colours)[0]


def measured(bgr, colour_card=True, **settings):
    return edge.segment(as_taken(bgr), grid=GRID, colour_card=colour_card, **settings)


def trait(found, name="hue_circular_mean"):
    return np.array([getattr(plant.traits, name) for plant in found.plants if plant.pot != "5"])


def with_board(bgr, columns):
    """A grey board over the first columns of the flat card."""
    corners = np.array([(-1, -1), (columns - 0.5, -1), (columns - 0.5, 4), (-1, 4)])
    return cv2.fillConvexPoly(bgr.copy(), np.int32(projected(corners, FLAT)), (120, 120, 120))


@pytest.mark.parametrize("seed", range(12))
def test_a_card_is_placed_at_any_turn_slant_and_size(seed):
    rng = np.random.default_rng(seed)
    pitch_px = 13 * 1.18**seed
    to_frame = pose(MIDDLE, pitch_px, rng.uniform(0, 360), rng.uniform(0, 45), mirrored=seed % 3 == 0)
    bgr = relit(with_card(tray().bgr, to_frame)[0], **LIGHTS[seed % len(LIGHTS)])
    card = read_card(as_taken(bgr))
    assert card.status == "corrected"
    errors_px = projected(CENTRES, card.placement.to_frame) - projected(CENTRES, to_frame)
    assert np.abs(errors_px).max() < 0.1 * pitch_px


@pytest.mark.parametrize("seed", range(10))
def test_other_grids_of_squares_are_no_card(seed):
    rng = np.random.default_rng(seed)
    greys, greens = (
        REFERENCE_BGR.mean(axis=1, keepdims=True).repeat(3, axis=1),
        rng.normal((60, 130, 80), 15, (24, 3)),
    )
    for colours in (
        rng.permutation(REFERENCE_BGR),
        rng.uniform(30, 240, (24, 3)),
        greens,
        rng.permutation(greys),
    ):
        assert find_card(as_taken(carded(colours))) is None


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (3000, 2), (9, 9)])
def test_a_sliver_of_a_picture_has_no_card(size):
    assert find_card(np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)) is None


def test_correction_cuts_the_spread_between_lights_to_a_fifth():
    frames = [relit(carded(), **light) for light in LIGHTS]
    plain, corrected = ([measured(bgr, is_on) for bgr in frames] for is_on in (False, True))
    for name in "hue_circular_mean", "green_chromatic_coordinate":
        before, after = (
            np.std([trait(found, name) for found in each], axis=0) for each in (plain, corrected)
        )
        assert (after < before / 5).all()
    assert trait(corrected[1]) == pytest.approx(trait(plain[0]), abs=2)


@pytest.mark.parametrize("patch", [FOLIAGE, GREEN, YELLOW_GREEN, 0, 20])
@pytest.mark.parametrize("spoil", [lambda colour: 0.55 * colour, lambda colour: colour + 55, lambda _: 255])
def test_a_patch_in_shadow_or_glare_changes_little(patch, spoil):
    colours = REFERENCE_BGR.copy()
    colours[patch] = spoil(colours[patch])
    clean, spoilt = (measured(relit(bgr, **LIGHTS[1])) for bgr in (carded(), carded(colours)))
    assert trait(spoilt) == pytest.approx(trait(clean), abs=1.5)


def test_noise_on_the_card_hardly_turns_the_hue_of_a_dark_leaf():
    rng = np.random.default_rng(0)
    leaf = rng.normal((25, 60, 42), 3, (1, 500, 3)).astype(np.uint8)
    fits = (fit_correction(REFERENCE_BGR + rng.normal(0, 1, (24, 3)), np.ones(24, bool)) for _ in range(20))
    hues = [
        cv2.cvtColor(np.float32(fit.apply(leaf).mean(axis=1, keepdims=True)), cv2.COLOR_BGR2HSV)[0, 0, 0]
        for fit in fits
    ]
    assert np.std(hues) < 1.5


def test_a_leaf_that_covers_the_foliage_patch_is_not_taken_for_it():
    covered = cv2.circle(carded(), np.int32(projected(CENTRES[FOLIAGE], FLAT)), 16, (55, 115, 75), -1)
    assert np.flatnonzero(~read_card(as_taken(covered)).patches.is_clear).tolist() == [FOLIAGE]


@pytest.mark.parametrize("channel", ["auto", "exg", "lab-a", "grey"])
def test_the_card_is_never_leaf(channel):
    bgr, card = with_card(tray().bgr, FLAT)
    found = edge.segment(as_taken(bgr), channel=channel, colour_card=True)
    assert not found.mask[cv2.erode(card.view(np.uint8), None) > 0].any()
    assert found.leaf_area_px


def test_leaves_over_the_card_stay_leaf():
    scene, to_frame = tray(21.5), pose((400, 222), 34)
    bgr, card = with_card(scene.bgr, to_frame, under=scene.mask)
    over = with_card(scene.bgr, to_frame)[1] & scene.mask
    found = edge.segment(as_taken(bgr), channel="exg", colour_card=True)
    assert over.sum() > 0.1 * card.sum()
    assert found.mask[over].mean() > 0.8
    assert found.mask[card].mean() < 0.02


@pytest.mark.parametrize(("columns", "status"), [(1, "corrected"), (4, "hidden"), (6, "not_found")])
def test_hiding_the_card_leaves_areas_alone_and_gives_no_uncorrected_colour(columns, status):
    bgr = relit(carded(), **LIGHTS[1])
    whole, found = measured(bgr), measured(with_board(bgr, columns))
    assert found.card.status == status
    assert found.leaf_area_px == pytest.approx(whole.leaf_area_px, rel=0.01)
    if status == "corrected":
        assert trait(found) == pytest.approx(trait(whole), abs=1.5)
    else:
        assert set(trait(found)) == set(trait(found, "green_chromatic_coordinate")) == {None}
        assert all("hidden" in reason for reason in trait(found, "colour_reason"))


def test_a_card_that_runs_out_of_the_frame_corrects_by_the_rest():
    card = read_card(as_taken(with_card(tray().bgr, pose((750, 300), 24))[0]))
    assert card.status == "corrected"
    assert not card.patches.is_clear[5::6].any()


@pytest.mark.parametrize(
    ("light", "cause"),
    [
        ({"gains": (1, 0, 1), "crosstalk": 0.25}, "too few colours"),
        ({"gains": (0.015, 0.5, 1.1)}, "too little of some colours"),
        ({"gains": (4.5, 4.5, 4.5)}, "burnt out"),
        ({"flare": 0.15, "gains": (0.8, 0.8, 0.8)}, "glare"),
    ],
)
def test_light_that_cannot_be_corrected_is_named(light, cause):
    card = read_card(as_taken(relit(carded(), **light)))
    assert (card.status, card.correction) == ("poor_light", None)
    assert cause in card.reason


def test_when_it_is_off_nothing_is_loaded_and_the_hash_is_as_before():
    program = """
import sys, edge
from edge.capture.greenhouse import Greenhouse
found = edge.segment(Greenhouse(160, 120).render(16.5).bgr, grid={"rows": 3, "columns": 4})
assert found.status == "ok" and found.card is None
assert not [name for name in sys.modules if name.startswith("edge.vision.card")]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert Analysis(colour_card=False).typed_fingerprint() == "68e9e86b6926"
    assert Analysis(colour_card=True).fingerprint() != Analysis().fingerprint()
