"""How far a replay has come, so that the same command can go on from there."""

import logging
import zlib

import msgspec

from edge.apps.replay.frames import ReplayFrames
from edge.apps.weight import weigher_for
from edge.capture.finder import printable
from edge.model.frames import FAILURES
from edge.store.results import Results

log = logging.getLogger(__name__)


class Progress(msgspec.Struct):
    """The entries before index `entry` are done, and so are the first `frames` frames of that one.

    `begun` is a digest of all those entries. By camera, `settings_hashes` and `trait_weights` say how they
    were measured, and `weight_laws` how they were weighed.
    """

    entry: int = 0
    frames: int = 0
    begun: str = ""
    settings_hashes: dict[str, str] = {}
    trait_weights: dict[str, list[str]] = {}
    weight_laws: dict[str, str] = {}
    seqs: dict[str, int] = {}
    statuses: dict[str, int] = {}
    histories: dict[str, bytes] = {}
    devices: dict[str, str] = {}


def save_progress(progress: Progress, results: Results) -> None:
    saved = msgspec.msgpack.encode(progress)
    results.commit(progress=saved, progress_checksum=_checksum(saved))


def saved_progress(results: Results) -> Progress:
    """Read the progress from the results. Its checksum may be absent, since earlier releases saved none."""
    if not (saved := results.note("progress")):
        return Progress()
    if results.note("progress_checksum") not in (None, _checksum(saved)):
        raise results.damaged("a checksum is wrong")
    try:
        return msgspec.msgpack.decode(saved, type=Progress)
    except ValueError as error:
        raise results.damaged(error) from None


def resume(frames: ReplayFrames, results: Results, extras: list[str]) -> Progress:
    """Return the saved progress if it is of the same work, or else clear the results.

    A folder that has overlays or labels goes on getting them.
    """
    progress = saved_progress(results)
    begun = ""
    for entry in frames.entries[: progress.entry + 1] if progress.frames else []:
        begun = frames.fingerprint(begun, entry, frames.version_of(entry))
    hashes = {camera: settings.fingerprint() for camera, settings in frames.settings.items()}
    traits = {
        camera: [network.fingerprint() for network in networks]
        for camera, settings in frames.settings.items()
        if (networks := settings.trait_weights())
    }
    laws = {
        camera: str(weigher.law) for camera, each in frames.settings.items() if (weigher := weigher_for(each))
    }
    had = results.extra_folders()
    changes = {
        "The order or times of the frames have changed": begun != progress.begun,
        "The cameras have changed": progress.histories.keys() != hashes.keys(),
        "The measure has changed with this release": hashes != progress.settings_hashes,
        "The pots' traits have changed": traits != progress.trait_weights,
        "The weighings have changed": laws != progress.weight_laws,
        "More kinds of picture are asked for": not all(
            name in had and (results.folder / name).exists() for name in extras
        ),
    }
    if progress.frames and (why := next((why for why, applies in changes.items() if applies), None)):
        _refuse_loss(frames, results)
        log.info("%s, so all frames are measured again.", why)
        results.clear()
        progress = Progress()
    results.set_extra_folders([*had, *extras])
    return msgspec.structs.replace(progress, settings_hashes=hashes, trait_weights=traits, weight_laws=laws)


def _refuse_loss(frames: ReplayFrames, results: Results) -> None:
    """Raise if a frame that was measured has since gone or changed, as its results could not be made again.

    Files that failed do not count, and nor do those that are now passed over as copies.
    """
    present = set(map(frames.version_of, frames.entries))
    lost = {version.rpartition(" ")[0] for version in results.seen() if version not in present}
    lost.difference_update(map(printable, frames.copies))
    if lost:
        lost.difference_update(reading.file for reading in results.readings() if reading.status in FAILURES)
    if lost:
        raise results.conflict(f"other frames, such as {min(lost)}, which has gone or changed")


def _checksum(saved: bytes) -> bytes:
    return b"%d" % zlib.crc32(saved)
