"""The settings that, with a frame's pixels, decide its measurements."""

import hashlib
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

Method: TypeAlias = Literal["qga-fcm", "kaco"]
ChannelName: TypeAlias = Literal["auto", "grey", "exg", "lab-a"]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the config file."""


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
    mm_per_px: Annotated[float, Meta(gt=0, le=1000)] | None = None
    qga_fcm: QgaFcm = QgaFcm()
    kaco: Kaco = Kaco()

    def fingerprint(self) -> str:
        """The `settings_hash`. Only values that differ from the defaults count, so new keys do not move it."""
        chosen = {
            field.name: getattr(self, field.name)
            for field in msgspec.structs.fields(Analysis)
            if getattr(self, field.name) != field.default
        }
        return hashlib.sha256(msgspec.json.encode(chosen, order="sorted")).hexdigest()[:12]
