from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.vision.confidence import confidence_of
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


SPOILT = {
    "night": (NIGHT, "dark"),
    "night with a caption": (captioned(NIGHT), "dark"),
    "dusk": (exposed(SCENE.bgr, 0.6, -80) * (SCENE.bgr > 133), "dark"),
    "burnt out": (exposed(RAFT, 4), "overexposed"),
    "all white": (np.full_like(NIGHT, 255), "overexposed"),
    "fog": (exposed(SCENE.bgr, 0.2, 160), "fogged"),
    "out of focus": (cv2.GaussianBlur(SCENE.bgr, (0, 0), 8), "blurred"),
    "monochrome": (GREY, "no_colour"),
    "infrared": (replace(HOUSE, lamp="infrared").render(14.5).bgr, "no_colour"),
    "blue lamps alone": (cv2.multiply(SCENE.bgr, (2, 0.1, 0.1, 0)), "no_colour"),
}

USABLE = {
    "dim": exposed(SCENE.bgr, 0.4),
    "a burnt-out raft under sound leaves": exposed(RAFT, 1.25),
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


def confidence(counts):
    histogram = np.zeros(256)
    histogram[list(counts)] = list(counts.values())
    return confidence_of(histogram, np.array([0.0, 255.0]), 127.5)


@pytest.mark.parametrize("counts", [{0: 1000}, {255: 1000}, {0: 990, 255: 10}], ids=str)
def test_confidence_is_full_when_no_pixel_is_in_doubt(counts):
    assert confidence(counts) == pytest.approx(1)


def test_doubt_is_weighed_against_the_leaf_found():
    seedling, head = ({0: 900 - leaf, 120: 100, 255: leaf} for leaf in (10, 600))
    assert confidence(seedling) < 0.2 < 0.8 < confidence(head)
