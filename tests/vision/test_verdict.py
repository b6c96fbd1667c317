from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.config.layout import DrawnShape
from edge.vision.confidence import confidence_of, mistakes_near_cut
from edge.vision.survey import survey

HOUSE = Greenhouse(width=480, height=360, ground="wood")
SCENE = HOUSE.render(14.5)
RAFT = replace(HOUSE, ground="raft").render(14.5).bgr
NIGHT = HOUSE.render(14.0).bgr
GREY = cv2.cvtColor(cv2.cvtColor(SCENE.bgr, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def exposed(bgr, gain, veil=0):
    return cv2.convertScaleAbs(bgr, alpha=gain, beta=veil)


def captioned(bgr):
    return cv2.putText(bgr.copy(), "2027-03-04 02:15", (10, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2)


def with_box(bgr, colour, rows=np.s_[:14], columns=np.s_[:160]):
    boxed = bgr.copy()
    boxed[rows, columns] = colour
    return boxed


BLURRED = cv2.GaussianBlur(SCENE.bgr, (0, 0), 8)
SPOILT = {
    "night": (NIGHT, "dark"),
    "night with a caption": (captioned(NIGHT), "dark"),
    "last light": (exposed(SCENE.bgr, 0.1), "dark"),
    "plants in the dark beside a lit wall": (
        with_box(exposed(SCENE.bgr, 0.09), (150, 170, 190), np.s_[:40], np.s_[:]),
        "dark",
    ),
    "burnt out": (exposed(RAFT, 4), "overexposed"),
    "all white": (np.full_like(NIGHT, 255), "overexposed"),
    "fog": (exposed(SCENE.bgr, 0.2, 160), "fogged"),
    "out of focus": (BLURRED, "blurred"),
    "out of focus, with a sharp caption": (captioned(BLURRED), "blurred"),
    "monochrome": (GREY, "no_colour"),
    "monochrome with a blue caption": (with_box(GREY, (200, 120, 30)), "no_colour"),
    "monochrome with a green icon": (
        with_box(GREY, (40, 200, 40), np.s_[170:190], np.s_[10:30]),
        "no_colour",
    ),
    "infrared": (replace(HOUSE, lamp="infrared").render(14.5).bgr, "no_colour"),
    "blue lamps alone": (cv2.multiply(SCENE.bgr, (2, 0.1, 0.1, 0)), "no_colour"),
}

USABLE = {
    "dim": exposed(SCENE.bgr, 0.4),
    "a burnt-out raft under sound leaves": exposed(RAFT, 1.25),
    "dusk that a person can read": cv2.multiply(SCENE.bgr, (0.3, 0.25, 0.2, 0)),
    "a green cast": cv2.multiply(SCENE.bgr, (0.6, 1, 0.62, 0)),
    "thick haze": exposed(SCENE.bgr, 0.5, 110),
    "haze": exposed(SCENE.bgr, 0.65, 70),
    "soft focus": cv2.GaussianBlur(SCENE.bgr, (0, 0), 1.5),
    "a black backdrop": SCENE.bgr * SCENE.mask[..., None],
    "a caption": captioned(SCENE.bgr),
}


@pytest.mark.parametrize("name", SPOILT)
def test_a_spoilt_frame_is_declined_and_never_reads_zero(name):
    bgr, status = SPOILT[name]
    found = survey(bgr, Analysis())
    assert found.status == status
    assert found.reason
    assert (found.leaf_area_px, found.cover, found.confidence, found.mask) == (None,) * 4


@pytest.mark.parametrize("name", USABLE)
def test_an_imperfect_frame_is_still_measured(name):
    assert survey(USABLE[name], Analysis()).cover == pytest.approx(SCENE.mask.mean(), rel=0.08)


@pytest.mark.parametrize(
    ("channel", "status"), [("exg", "no_colour"), ("lab-a", "no_colour"), ("grey", "ok"), ("noir", "ok")]
)
def test_only_the_colour_channels_need_colour(channel, status):
    assert survey(GREY, Analysis(channel=channel)).status == status


LEFT = DrawnShape(box=(0, 0, 0.75, 1))
RIGHT = DrawnShape(box=(0.75, 0, 1, 1))


@pytest.mark.parametrize("settings", [Analysis(area=LEFT), Analysis(ignore=(RIGHT,))], ids=["area", "ignore"])
@pytest.mark.parametrize("name", ["night", "all white", "fog", "monochrome", "out of focus"])
def test_a_sound_strip_outside_the_area_does_not_save_a_spoilt_frame(settings, name):
    bgr, status = SPOILT[name]
    assert survey(np.hstack([bgr[:, :360], SCENE.bgr[:, 360:]]), settings).status == status


def test_a_sound_area_is_measured_whatever_lies_outside_it():
    found = survey(np.hstack([exposed(NIGHT, 0)[:, :360], SCENE.bgr[:, 360:]]), Analysis(area=RIGHT))
    assert found.cover == pytest.approx(SCENE.mask[:, 360:].mean(), rel=0.08)


def test_no_faded_noisy_frame_is_far_off_and_some_are_declined_as_unsure():
    crop = replace(HOUSE, ground="soil", cultivars=("dark",)).render(4.5)
    statuses = []
    for fading in np.linspace(0, 0.9, 7):
        faded = crop.bgr + fading * (crop.bgr.mean(axis=(0, 1)) - crop.bgr)
        noisy = np.random.default_rng(0).normal(faded, 20 * fading).clip(0, 255).astype(np.uint8)
        statuses.append((found := survey(noisy, Analysis())).status)
        assert found.cover is None or found.cover == pytest.approx(crop.mask.mean(), rel=0.3)
    assert statuses[0] == "ok"
    assert "unsure" in statuses


def confidence(counts):
    histogram = np.zeros(256)
    histogram[list(counts)] = list(counts.values())
    cover = histogram[128:].sum() / histogram.sum()
    return confidence_of(cover, mistakes_near_cut(histogram, np.array([0.0, 255.0]), 127.5))


@pytest.mark.parametrize("counts", [{0: 1000}, {255: 1000}, {0: 990, 255: 10}], ids=str)
def test_confidence_is_full_when_no_pixel_is_in_doubt(counts):
    assert confidence(counts) == pytest.approx(1)


def test_doubt_is_weighed_against_the_leaf_found():
    seedling, head = ({0: 900 - leaf, 120: 100, 255: leaf} for leaf in (10, 600))
    assert confidence(seedling) < 0.2 < 0.8 < confidence(head)
