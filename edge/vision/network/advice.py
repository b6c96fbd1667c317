"""DINOv2's features of a thumbnail, which advise the large network. This needs the extra `teach`."""

import functools
import hashlib
import threading
from pathlib import Path
from typing import Any

import huggingface_hub
import timm
import torch
from torch import Tensor
from torch.nn import functional

from edge.config.network import LARGE_INPUTS
from edge.model.errors import ConfigError, LeafedgeError
from edge.vision.network.layers import Map
from edge.vision.network.tensors import as_tensor, imagenet_input
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE

MODEL = "timm/vit_small_patch14_reg4_dinov2.lvd142m"
_FILE = "model.safetensors"
# The large network was fitted on exactly these weights, so others would give wrong masks.
_SHA256 = "dca70548ecd7b03ffba6172c4db403014511b5ee6073f9fca72ba9e6e602a25d"

_BLOCKS = [7, 11]
_PATCH_PX = 14
_THUMBNAIL_PX_A_PATCH = 12
_STEPS_A_UNIT = 10.0

_loading = threading.Lock()


class Adviser:
    def __init__(self, file: Path) -> None:
        weights = {"file": str(file)}
        name = MODEL.removeprefix("timm/")
        self._model: Any = timm.create_model(
            name, True, pretrained_cfg_overlay=weights, dynamic_img_size=True
        )
        self._model.eval()

    @torch.no_grad()
    def advice_for(self, pictures: Tensor) -> Tensor:
        sides = pictures.shape[2:]
        size = [round(side / _THUMBNAIL_PX_A_PATCH) * _PATCH_PX for side in sides]
        rgb = functional.interpolate(imagenet_input(pictures), size, mode="bilinear")
        maps = self._model.forward_intermediates(rgb, _BLOCKS, norm=True, intermediates_only=True)
        features = _STEPS_A_UNIT * torch.cat(maps, 1).contiguous(memory_format=torch.channels_last)
        cells = [side // LARGE_INPUTS["advice"].stride for side in sides]
        stretched = functional.interpolate(features, cells, mode="bilinear")
        return stretched.round().clamp(-SIGNED_ZERO, TOP_FEATURE - SIGNED_ZERO)

    def advise(self, picture: Map) -> Map:
        advice = self.advice_for(as_tensor([picture], "signed"))[0] + SIGNED_ZERO
        return advice.permute(1, 2, 0).byte().contiguous().numpy()


def adviser_from(folder: Path | None) -> Adviser:
    """From a folder, or else from Hugging Face by way of its cache. Threads share one."""
    with _loading:
        return _load(folder)


@functools.cache
def _load(folder: Path | None) -> Adviser:
    file = folder / _FILE if folder else _download()
    try:
        with file.open("rb") as opened:
            is_right = hashlib.file_digest(opened, "sha256").hexdigest() == _SHA256
    except OSError as error:
        raise ConfigError(f"cannot read {file}: {error.strerror}; it should be {_FILE} of {MODEL}") from None
    if not is_right:
        raise ConfigError(f"{file} is damaged, or is not {_FILE} of {MODEL}; fetch it again")
    return Adviser(file)


def _download() -> Path:
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(MODEL, _FILE), str):
        return Path(cached)
    try:
        return Path(huggingface_hub.hf_hub_download(MODEL, _FILE))
    except OSError as error:
        advice = f"put its {_FILE} in a folder, and name that as model_folder or --model-folder"
        raise LeafedgeError(
            f"cannot fetch {MODEL} from Hugging Face ({type(error).__name__}); {advice}"
        ) from None
