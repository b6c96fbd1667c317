"""The same jobs done with other tools. PlantCV and scikit-fuzzy run this file in their own environment."""

import json
import sys
import tempfile
import time

import cv2
import numpy as np

_SMALLEST_PX = 200


def plain_script(bgr: np.ndarray) -> tuple[bytes, int]:
    """What a user would write with OpenCV: Lab a*, Otsu, drop specks, PNG."""
    green_to_red = cv2.extractChannel(cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB), 1)
    _, leaf = cv2.threshold(green_to_red, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(leaf)
    keep = np.where(stats[:, cv2.CC_STAT_AREA] >= _SMALLEST_PX, 255, 0).astype(np.uint8)
    keep[0] = 0
    mask = keep[labels]
    return cv2.imencode(".png", mask)[1].tobytes(), cv2.countNonZero(mask)


def per_pixel_kmeans(bgr: np.ndarray) -> None:
    pixels = cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB)[..., 1].reshape(-1, 1).astype(np.float32)
    cv2.kmeans(
        pixels,
        2,
        None,
        (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 100, 0.1),
        1,
        cv2.KMEANS_PP_CENTERS,
    )


def per_pixel_fcm(path: str) -> dict[str, float]:
    import skfuzzy

    pixels = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2LAB)[..., 1].reshape(1, -1).astype(float)
    started_s = time.perf_counter()
    skfuzzy.cmeans(pixels, 2, 2, error=0.005, maxiter=100, seed=0)
    return {"whole_ms": 1000 * (time.perf_counter() - started_s)}


def plantcv_tray(path: str) -> dict[str, float]:
    """A 4 x 5 tray from file to CSV with size and colour, at the settings of PlantCV's tutorial."""
    from plantcv import plantcv as pcv

    started_s = time.perf_counter()
    picture, _, _ = pcv.readimage(path)
    read_s = time.perf_counter()
    mask = pcv.fill(pcv.threshold.binary(pcv.rgb2gray_lab(picture, "a"), 100, "dark"), _SMALLEST_PX)
    masked_s = time.perf_counter()
    labels, count = pcv.create_labels(mask, pcv.roi.auto_grid(mask, 4, 5, img=picture), "partial")
    pcv.analyze.size(picture, labels, count)
    pcv.analyze.color(
        picture, labels, count, colorspaces="rgb"
    )  # hue is given anyway; "hsv" fails on an empty pot
    with tempfile.TemporaryDirectory() as folder:
        pcv.outputs.save_results(f"{folder}/traits.csv", "csv")
    return {"whole_ms": 1000 * (time.perf_counter() - started_s), "mask_ms": 1000 * (masked_s - read_s)}


if __name__ == "__main__":
    cv2.setNumThreads(1)
    job, picture_path, result_path = sys.argv[1:]
    with open(result_path, "w") as result:  # noqa: PTH123
        json.dump({"plantcv": plantcv_tray, "fcm": per_pixel_fcm}[job](picture_path), result)
