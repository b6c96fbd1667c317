"""Drawn colour cards, laid in a picture, and other lamps and cameras for that picture."""

import cv2
import numpy as np

from edge.vision.card.chart import CENTRES, CORNERS, REFERENCE_BGR, projected

_DRAWN_PITCH_PX, _BLACK = 50, 28


def drawn_card(colours=REFERENCE_BGR, side=0.84):
    """The card from straight above, and the homography from its places to that picture's pixels."""
    to_picture = np.diag([_DRAWN_PITCH_PX, _DRAWN_PITCH_PX, 1.0])
    to_picture[:2, 2] = -_DRAWN_PITCH_PX * CORNERS[0] - 0.5
    width, height = np.rint(np.ptp(CORNERS, axis=0) * _DRAWN_PITCH_PX).astype(int)
    picture = np.full((height, width, 3), _BLACK, np.uint8)
    for centre, colour in zip(CENTRES - CORNERS[0], colours, strict=True):
        (left, top), (right, bottom) = np.rint(
            (centre + np.array([[-side], [side]]) / 2) * _DRAWN_PITCH_PX
        ).astype(int)
        picture[top:bottom, left:right] = colour
    return picture, to_picture


def pose(centre, pitch_px, turn_deg=0, slant_deg=0, mirrored=False):
    """The homography of a card that leans back by `slant_deg`, seen from 20 pitches away."""
    slant, turn = np.radians([slant_deg, turn_deg])
    centred = np.array([(1, 0, -2.5), (0, 1, -1.5), (0, 0, 1)])
    leaning = np.array([(-1 if mirrored else 1, 0, 0), (0, np.cos(slant), 0), (0, -np.sin(slant) / 20, 1)])
    cos, sin = pitch_px * np.cos(turn), pitch_px * np.sin(turn)
    return np.array([(cos, -sin, centre[0]), (sin, cos, centre[1]), (0, 0, 1)]) @ leaning @ centred


def with_card(bgr, to_frame, colours=REFERENCE_BGR, under=None):
    """The picture with a card in it, and the mask of what shows of it. It lies beneath the mask `under`."""
    card, to_picture = drawn_card(colours)
    pitch_px = np.linalg.norm(np.diff(projected(CENTRES[:2], to_frame), axis=0))
    card = cv2.GaussianBlur(card, (0, 0), 0.45 * _DRAWN_PITCH_PX / pitch_px)
    warp, size = to_frame @ np.linalg.inv(to_picture), bgr.shape[1::-1]
    shown = cv2.warpPerspective(np.full(card.shape[:2], 255, np.uint8), warp, size) > 127
    if under is not None:
        shown &= ~under
    laid = cv2.warpPerspective(card, warp, size, borderMode=cv2.BORDER_REPLICATE)
    return np.where(shown[..., None], laid, bgr), shown


def relit(bgr, gains=(1, 1, 1), *, crosstalk=0.0, flare=0.0, gamma=1.0, contrast=0.0):
    """As another lamp and camera would show it. `gains` are blue, green and red, in linear light.

    `crosstalk` is the share of each channel that comes from all three; `contrast` bends the curve to an S.
    """
    levels = np.arange(256, dtype=np.float32) / 255
    light = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)[bgr]
    light = (light + np.float32(flare)) * np.float32(gains)
    light = (light + crosstalk * (light.mean(axis=-1, keepdims=True) - light)).clip(0, 1)
    shown = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055) ** gamma
    shown += contrast * (shown**2 * (3 - 2 * shown) - shown)
    return np.rint(255 * shown).astype(np.uint8)
