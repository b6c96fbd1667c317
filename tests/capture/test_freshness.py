import cv2
import numpy as np
import pytest

from edge.capture.freshness import Freshness
from edge.capture.greenhouse import Greenhouse
from edge.model.errors import CameraError
from tests.support.http_cameras import card, crop_jpeg, jpeg

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def spots(ground, colour, pitch_px):
    bgr = card(ground, text="")
    for x in range(100, 540, pitch_px):
        cv2.circle(bgr, (x, 240), 6, colour, cv2.FILLED)
    return bgr


@pytest.mark.parametrize("data", [b"", b"hello", crop_jpeg()[:5000]], ids=["empty", "text", "cut"])
def test_what_is_no_whole_picture_is_refused(data):
    with pytest.raises(CameraError, match="no whole picture"):
        Freshness().decode(data)


def test_a_recent_picture_is_refused_though_another_came_between():
    freshness = Freshness()
    freshness.decode(crop_jpeg())
    freshness.decode(crop_jpeg((400, 300)))
    with pytest.raises(CameraError, match="frozen"):
        freshness.decode(crop_jpeg())


def test_neither_a_new_header_nor_a_restart_makes_a_frozen_picture_new():
    receipt, restarted = Freshness().decode(crop_jpeg()).arrival.receipt, Freshness()
    restarted.remember(receipt)
    with pytest.raises(CameraError, match="frozen"):
        restarted.decode(crop_jpeg()[:2] + b"\xff\xfe\x00\x0712:05" + crop_jpeg()[2:])


@pytest.mark.parametrize(
    "bgr",
    [card(BLACK, text=""), card(WHITE, text=""), card(BLACK, text="Greenhouse 2", at=(10, 40))],
    ids=["night", "blown-out", "night with a caption"],
)
def test_a_frame_without_detail_may_repeat(bgr):
    freshness = Freshness()
    assert [freshness.decode(jpeg(bgr)).pixels.shape for _ in range(2)] == [bgr.shape] * 2


@pytest.mark.parametrize(
    "bgr",
    [
        card(),
        card(BLACK),
        card(BLACK, (0, 0, 255), "Camera offline"),
        card(WHITE, BLACK, "Error 500"),
        card((200, 0, 0)),
        card(BLACK, (0, 255, 255)),
        card((200, 0, 0), (0, 255, 255)),
        np.uint8([[(191 * (n & 1), 191 * (n >> 2), 191 * (n >> 1 & 1)) for n in range(7, 0, -1)]])
        .repeat(480, 0)
        .repeat(90, 1),
        card((255, 0, 0), text=""),
        cv2.circle(card(text=""), (320, 240), 80, WHITE, 12, cv2.LINE_AA),
    ],
)
@pytest.mark.parametrize("size", [(320, 240), (640, 480), (1920, 1080)])
def test_a_drawn_card_is_refused_even_for_a_peek(bgr, size):
    with pytest.raises(CameraError, match="drawn card"):
        Freshness().decode(jpeg(cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)), peek=True)


@pytest.mark.parametrize(
    "bgr",
    [spots(BLACK, WHITE, 60), spots(WHITE, (40, 160, 60), 16), spots((90, 90, 90), (40, 160, 60), 60)],
    ids=["lamps at night", "seedlings on white", "seedlings on grey"],
)
def test_things_on_a_flat_ground_are_no_card(bgr):
    assert Freshness().decode(jpeg(bgr)).pixels.shape == bgr.shape


def test_no_hour_of_a_crop_is_refused():
    greenhouse, freshness = Greenhouse(320, 240), Freshness()
    for day in np.arange(0, 35, 0.9):
        assert freshness.decode(jpeg(greenhouse.render(day).bgr)).pixels.shape == (240, 320, 3)
