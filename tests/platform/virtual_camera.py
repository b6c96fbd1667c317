"""Loaded as the system Python's sitecustomize: fits the real picamera2 to libcamera's virtual camera.

That camera has no DMA heap or raw modes and gives only NV12, so buffers come from memfd and frames are
converted to what a Pi gives for RGB888. Opening, configuring, requests, metadata and closing are all real.
"""

import contextlib
import mmap
import os
import sys
import time
from unittest.mock import MagicMock

import numpy as np

# Previews, video and raw files, none of which leafedge uses.
sys.modules |= dict.fromkeys(["kms", "av", "pidng", "pidng.camdefs", "pidng.core"], MagicMock())

import libcamera  # noqa: E402
from picamera2 import picamera2, request  # noqa: E402
from picamera2.allocators.allocator import Allocator  # noqa: E402

WIDTH, HEIGHT = 640, 480
BT601_TO_BGR = np.array([[1.164, 1.164, 1.164], [2.017, -0.392, 0], [0, -0.813, 1.596]])


def frame_buffer(pixels):
    memory = os.memfd_create("frame")
    os.ftruncate(memory, pixels * 3 // 2)
    luma, chroma = libcamera.FrameBuffer.Plane(), libcamera.FrameBuffer.Plane()
    luma.fd, luma.offset, luma.length = memory, 0, pixels
    chroma.fd, chroma.offset, chroma.length = memory, pixels, pixels // 2
    os.close(memory)
    return libcamera.FrameBuffer([luma, chroma])


class MemoryAllocator(Allocator):
    def allocate(self, streams, _use_case):
        self.sync = lambda _allocator, buffer, _write: contextlib.nullcontext(
            mmap.mmap(buffer.planes[0].fd, 0)
        )
        self.pools = {
            each.stream: [frame_buffer(WIDTH * HEIGHT) for _ in range(each.buffer_count)] for each in streams
        }

    def buffers(self, stream):
        return self.pools[stream]


def as_bgr(completed, name):
    nv12 = np.array(completed.make_buffer(name)).reshape(HEIGHT * 3 // 2, WIDTH)
    chroma = nv12[HEIGHT:].reshape(HEIGHT // 2, WIDTH // 2, 2).repeat(2, axis=0).repeat(2, axis=1)
    yuv = np.dstack([nv12[:HEIGHT], chroma]) - np.array([16.0, 128, 128])
    # A real sensor has noise. Without it, a picture that comes again reads as a frozen camera.
    noise = np.random.default_rng().normal(0, 1, yuv.shape)
    return np.rint(yuv @ BT601_TO_BGR + noise).clip(0, 255).astype(np.uint8)


def paced(*arguments, handle=picamera2.CameraManager.handle_request):
    """The virtual camera has no frame rate. A file stands for a cable that has come loose."""
    time.sleep(0.03)
    while os.path.exists("/tmp/loose-cable"):  # noqa: PTH110
        time.sleep(0.1)
    handle(*arguments)


picamera2.DmaAllocator = MemoryAllocator
picamera2.Picamera2._get_raw_modes = lambda _: [{"format": "NV12", "size": (WIDTH, HEIGHT)}]
picamera2.Picamera2.camera_configuration = lambda _: {"main": {"format": "RGB888"}}
picamera2.CameraManager.handle_request = paced
request.CompletedRequest.make_array = as_bgr
