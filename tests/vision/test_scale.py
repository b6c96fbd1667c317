import cv2
import numpy as np
import pytest

from edge.config.analysis import Analysis
from edge.config.layout import Scale
from edge.vision.scale import marker_cells, mm_per_px_of
from tests.support.commands import leafedge, scene


def with_marker(side_px, degrees, blur_px, size=(1600, 1200)):
    """Drawn four times too large and reduced, as a lens would."""
    card = np.kron(np.pad(marker_cells("4x4", 7), 1, constant_values=255), np.ones((100, 100), np.uint8))
    place = cv2.getRotationMatrix2D((400, 400), degrees, 4 * side_px / 600)
    place[:, 2] += 400
    ink, paper = (
        cv2.resize(cv2.warpAffine(part, place, (1600, 1600)), (400, 400), interpolation=cv2.INTER_AREA)[
            ..., None
        ]
        / 255
        for part in (card, np.full_like(card, 255))
    )
    bgr = cv2.resize(scene(width=640, height=480).bgr, size)
    bgr[:400, :400] = bgr[:400, :400] * (1 - paper) + 30 * paper + 190 * ink
    return cv2.GaussianBlur(bgr, (0, 0), blur_px)


@pytest.mark.parametrize("side_px", [50, 90, 200])
@pytest.mark.parametrize(("degrees", "blur_px"), [(0, 0.5), (17, 1.0), (45, 1.5)])
def test_a_marker_gives_the_scale_within_one_per_cent(side_px, degrees, blur_px):
    found = mm_per_px_of(with_marker(side_px, degrees, blur_px), Analysis(scale=Scale(marker_mm=50)))
    assert found == pytest.approx(50 / side_px, rel=0.01)


def test_a_hidden_wrong_or_tilted_marker_gives_no_scale():
    marked, any_id = with_marker(120, 0, 0.5), Analysis(scale=Scale(marker_mm=50))
    assert mm_per_px_of(scene().bgr, any_id) is None
    assert mm_per_px_of(marked, Analysis(scale=Scale(marker_mm=50, marker_id=8))) is None
    assert mm_per_px_of(cv2.resize(marked, None, fx=1, fy=0.8), any_id) is None


@pytest.mark.parametrize(("size", "expected"), [((800, 600), 0.5), ((400, 300), 1), ((800, 450), None)])
def test_a_scale_follows_the_resolution_but_not_a_new_field_of_view(size, expected):
    frame = np.zeros((size[1], size[0], 3), np.uint8)
    for scale in ({"mm_per_px": 0.5}, {"scale": Scale(points=((0.25, 0.5), (0.75, 0.5)), distance_mm=200)}):
        assert mm_per_px_of(frame, Analysis(**scale, scale_size=(800, 600))) == expected


def test_the_printed_marker_has_the_size_asked_for(browser):
    page = browser.new_page()
    page.set_content(leafedge("marker", 50).stdout)
    printed = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    assert mm_per_px_of(printed, Analysis(scale=Scale(marker_mm=50))) == pytest.approx(25.4 / 96, rel=0.005)
