"""The settings that, with a frame's pixels, decide its measurements."""

import functools
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from edge.config.choices import ChannelName, Method
from edge.config.colours import ColourTable
from edge.config.layout import MAX_POTS, DrawnShape, Grid, Pot, Scale, all_pots
from edge.config.lens import Lens
from edge.config.network import Network, Shipped, shipped
from edge.config.table import FrameSize, Table, as_typed, first_repeat
from edge.model.ids import digest

# Raise this when a change to ownership or markers changes areas, so that the step does not read as growth.
_GEOMETRY_RULES = "2"
# These change no area, so a change to one must not end a growth run.
_UNHASHED = "model_folder", "leaf_health", "leaf_count"


class QgaFcm(Table, frozen=True, kw_only=True):
    """QGA-FCM's parameters; the sizes are the paper's."""

    chromosomes: Annotated[int, Meta(ge=1, le=100)] = 9
    qubits: Annotated[int, Meta(ge=1, le=16)] = 6
    generations: Annotated[int, Meta(ge=1, le=100)] = 9
    rotation_pi: Annotated[float, Meta(gt=0, le=0.25)] = 0.01
    fuzzifier: Annotated[float, Meta(ge=1.1, le=5)] = 2.0
    polish: bool = True


class Kaco(Table, frozen=True, kw_only=True):
    """KACO's parameters. The paper names them but gives no values; these are usual for ant colonies."""

    alpha: Annotated[float, Meta(ge=0, le=10)] = 1.0
    beta: Annotated[float, Meta(ge=0, le=10)] = 2.0
    rho: Annotated[float, Meta(gt=0, lt=1)] = 0.1
    delta: Annotated[float, Meta(ge=0.001, le=1000)] = 1.0
    rounds: Annotated[int, Meta(ge=1, le=1000)] = 20
    polish: bool = True


class Analysis(Table, frozen=True, kw_only=True):
    """How frames are measured. In the config file these keys stand in a [[camera]] table."""

    method: Method = "qga-fcm"
    channel: ChannelName = "auto"
    clusters: Annotated[int, Meta(ge=2, le=6)] = 2
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = 0
    qga_fcm: QgaFcm = QgaFcm()
    kaco: Kaco = Kaco()
    colour_table: ColourTable | None = None
    network: Network | None = None
    colour_card: bool = False
    leaf_health: bool = True
    leaf_count: bool = True
    model_folder: Path | None = None
    mm_per_px: Annotated[float, Meta(ge=1e-6, le=1000)] | None = None
    scale: Scale | None = None
    scale_size: FrameSize | None = None
    lens: Lens | None = None
    grid: Grid | None = None
    pot: Annotated[tuple[Pot, ...], Meta(max_length=MAX_POTS)] = ()
    area: DrawnShape | None = None
    ignore: Annotated[tuple[DrawnShape, ...], Meta(max_length=100)] = ()

    def __post_init__(self) -> None:
        if self.mm_per_px and self.scale:
            raise ValueError("give either mm_per_px or [camera.scale], not both")
        if self.colour_table and self.channel != "auto":
            raise ValueError(f'colour_table corrects channel "auto", so it cannot go with "{self.channel}"')
        if self.network and self.channel != "auto":
            raise ValueError(f'network makes channel "auto", so it cannot go with "{self.channel}"')
        if self.network and self.colour_table:
            raise ValueError("give either network or colour_table, not both")
        if self.colour_card and self.channel == "noir":
            raise ValueError('colour_card needs a camera that sees colour, so it cannot go with "noir"')
        if self.pot and (name := first_repeat(pot.name for pot in self.pots())):
            raise ValueError(f'two pots are named "{name}"')

    @property
    def has_scale(self) -> bool:
        return bool(self.mm_per_px or self.scale)

    @property
    def follows_resolution(self) -> bool:
        """Whether there is a fixed scale whose frame size is left to be learnt from the frames."""
        return bool(self.mm_per_px or (self.scale and not self.scale.marker_mm)) and not self.scale_size

    def pots(self) -> tuple[Pot, ...]:
        """The grid's pots, then the named ones. A named pot replaces a cell that it is drawn over."""
        return all_pots(self.grid, self.pot)

    def measuring_keys(self) -> dict[str, Any]:
        """This table's own keys and values, without those that a camera adds."""
        return {name: getattr(self, name) for name in Analysis.__struct_fields__}

    def weights(self) -> Network | None:
        """The network that makes the channel, if one does."""
        if self.channel in ("auto", "noir"):
            return self.network or shipped("default")
        return shipped("large") if self.channel == "large" else None

    def trait_weights(self) -> list[Network]:
        """The networks that measure the pots' traits."""
        is_on: dict[Shipped, bool] = {"health": self.leaf_health, "counting": self.leaf_count}
        return [shipped(name) for name in is_on if is_on[name] and self.pots()]

    def typed_fingerprint(self) -> str:
        """A digest of the settings that the user chose.

        It leaves out default values, so new keys do not change it.
        """
        return _typed_fingerprint(self)

    def fingerprint(self) -> str:
        """The `settings_hash`: what the user chose, the weights, and the rules for pots and markers."""
        typed, weights = self.typed_fingerprint(), self.weights()
        if self.grid or self.pot or (self.scale and self.scale.marker_mm):
            typed = digest(typed, _GEOMETRY_RULES)[:12]
        return digest(typed, weights.fingerprint())[:12] if weights else typed


@functools.lru_cache(maxsize=64)
def _typed_fingerprint(settings: Analysis) -> str:
    chosen = as_typed(
        Analysis(**{key: value for key, value in settings.measuring_keys().items() if key not in _UNHASHED})
    )
    return digest(msgspec.json.encode(chosen, order="sorted", enc_hook=lambda file: file.fingerprint()))[:12]
