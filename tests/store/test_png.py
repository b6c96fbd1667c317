import io

import cv2
import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from edge.png import encode_mask, id_of_mask


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_other_readers_get_the_mask_and_its_id_back(mask):
    png = encode_mask(mask, "abc")
    image = Image.open(io.BytesIO(png))
    assert (image.mode, image.text, id_of_mask(png)) == ("1", {"id": "abc"}, "abc")
    assert np.array_equal(image, mask)
    assert np.array_equal(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE), mask * 255)
