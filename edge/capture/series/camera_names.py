"""Which camera took each file of a folder, going by names and times."""

import itertools
import posixpath
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

from edge.capture.finder import file_name, folder_of, without_suffix

type Times = Sequence[datetime | None]

_DATE_FOLDERS = re.compile(r"(?<![^/])(?:19|20)\d\d(?:[-_./]?\d\d){0,4}/")
_PLACE = r"(?:cam|camera|ch|channel|pos|position|r?pi|node|unit|house|zone|bench|rack|shelf|tray|plot|pot)"
_DATE = r"(?:19|20)\d\d(?:[-_.]?\d\d){2}"
# A number is kept only where it can be neither a counter nor a part of a time.
_WORD = re.compile(
    rf"""(?ix)
    \d{{1,3}}(?:\.\d{{1,3}}){{3}}(?=[-_ ]\d\d[-_ ])              # 192.168.1.64_01_
    | (?<![^\W_])(?:
        pos(?:[-_ ]\d{{1,3}})+(?=[-_ ]{_DATE})           # pos-165-003_2020-12-09
        | {_PLACE}[-_ ]\d\d?(?=[-_ ](?:\d{{4}}|[a-z])|[/.]|$)    # tray_1_0001
        | {_PLACE}\d{{1,3}}(?!\d)                                # ch129
        | [^\W\d_]+(?:\d\d?(?!\d))?                              # north, A1
    )"""
)
# One camera's names vary in these words, which give the kind of picture or its time.
_NO_CAMERA = re.compile(
    r"""(?ix)(?:
    im|img|image|dsc[fn]?|frame|pic|picture|photo|shot|snap|snapshot|still|capture|timelapse|tl|copy|seq
    |timing|timer|timed|schedule|scheduled|interval|motion|detection|alarm|event|manual|trigger
    |video|vid|clip|part|batch|run|session|take|week|day|night|morning|noon|afternoon|evening|at|[ap]m|[tz]
    |utc|gmt|[ecmp][sd]t|bst|ces?t|(?:mon|tues?|wed|wednes|thu|thurs|fri|sat|satur|sun)(?:day)?
    |jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec
    )\d*"""
)
_NAMES_A_CAMERA = re.compile(r"(?i)cam(?:era)?[-_ ]?\d.*|top|side|left|right|front|back")
# Cameras on one schedule take turns. One may have two frames in a row if their order changes by chance.
_LONGEST_TURN = 2


def label_of(name: str) -> str:
    """The words of a name that could tell its camera from another's: `cam1` for cam1_20270301_0042.jpg."""
    return _words_in(without_suffix(file_name(name)))


def series_of(name: str) -> tuple[str, str]:
    """Return a key that is the same for files which one program named for one camera."""
    return _camera_folder(name), label_of(name)


def recording_of(name: str) -> tuple[str, str]:
    """Return a key that is the same for videos which can be parts of one recording.

    It is looser than `series_of`, since their names vary more.
    """
    return _words_in(folder_of(name)), named_camera(name)


def named_camera(name: str) -> str:
    """Return the words in a path that clearly name a camera, such as `cam2` or `side`.

    Most paths have none.
    """
    return "-".join(filter(_NAMES_A_CAMERA.fullmatch, _words_in(name).split()))


def cameras_of(names: Sequence[str], times: Times) -> list[str]:
    """Return each file's camera, or "" for a file that nothing sets apart from the others.

    The files must be in time order, with the undated ones last.
    """
    folders = list(map(_camera_folder, names))
    named = {folder: named_camera(folder) for folder in set(folders)}
    if len(set(named.values()) - {""}) > 1:
        folders = _within([named[folder] for folder in folders], _folders_of_one_name, names, times)
    elif not _folders_are_cameras(folders, names, times):
        folders = [""] * len(names)
    labels = _within(folders, _cameras_by_label, names, times)
    return [sys.intern(folder + label) for folder, label in zip(folders, labels, strict=True)]


def _within(
    groups: list[str], judge: Callable[[Sequence[str], Times], list[str]], names: Sequence[str], times: Times
) -> list[str]:
    """Call `judge` on each group of files by itself, and return its answers in the order of `names`."""
    if len(set(groups)) == 1:
        return judge(names, times)
    members: defaultdict[str, tuple[list[str], list[datetime | None]]] = defaultdict(lambda: ([], []))
    for group, name, time in zip(groups, names, times, strict=True):
        members[group][0].append(name)
        members[group][1].append(time)
    answers = {group: iter(judge(*files)) for group, files in members.items()}
    return [next(answers[group]) for group in groups]


def _folders_of_one_name(names: Sequence[str], times: Times) -> list[str]:
    """Return the camera of each file in folders that name one camera. cam1/week1/ and cam1/week2/ both give
    cam1/, unless their files show them to be separate cameras.
    """
    folders = list(map(_camera_folder, names))
    if _folders_are_cameras(folders, names, times):
        return folders
    shared = posixpath.commonpath({folder.lstrip("/") for folder in folders})
    return [shared and f"{shared}/"] * len(names)


def _camera_folder(name: str) -> str:
    """Return the file's folder, without any levels that are only a date."""
    return sys.intern(_DATE_FOLDERS.sub("", folder_of(name)))


def _words_in(text: str) -> str:
    words = (word.replace(" ", "-") for word in _WORD.findall(text) if not _NO_CAMERA.fullmatch(word))
    return sys.intern(" ".join(words))


def _folders_are_cameras(folders: list[str], names: Sequence[str], times: Times) -> bool:
    if len(distinct := set(folders)) < 2:
        return False
    if len(set(itertools.compress(folders, times))) > 1:
        return _overlap(folders, times)
    # With no times, the same file names in folders such as north/ and south/ are the only sign.
    words = {folder: _words_in(folder) for folder in distinct}
    files = {(words[folder], file_name(name)) for folder, name in zip(folders, names, strict=True)}
    distinct_names = len({name for _, name in files})
    return 3 * distinct_names <= 2 * len(files)


def _cameras_by_label(names: Sequence[str], times: Times) -> list[str]:
    labels = list(map(label_of, names))
    if len(distinct := set(labels)) < 2:
        return [""] * len(names)
    if _take_turns(list(itertools.compress(labels, times))):
        shared = set.intersection(*(set(label.split()) for label in distinct))
        ids = {label: "-".join(word for word in label.split() if word not in shared) for label in distinct}
        return [ids[label] for label in labels]
    named = {label: named_camera(label) for label in distinct}
    outright = [named[label] for label in labels]
    is_several = len(set(named.values()) - {""}) > 1 and (not any(times) or _overlap(outright, times))
    return outright if is_several else [""] * len(names)


def _overlap(keys: list[str], times: Times) -> bool:
    """Whether the files of different keys overlap in time: a key comes back after another, or two keys have a
    file of the same moment.
    """
    dated = list(itertools.compress(keys, times))
    if sum(1 for _ in itertools.groupby(dated)) > len(set(dated)):
        return True
    steps = zip(itertools.pairwise(dated), itertools.pairwise(filter(None, times)), strict=True)
    return any(key != next_key and time == next_time for (key, next_key), (time, next_time) in steps)


def _take_turns(labels: list[str]) -> bool:
    """Whether labels alternate as cameras do. One that changes now and then, or with each file, does not."""
    if 2 * len(set(labels)) > len(labels):
        return False
    stretches, turns = 0, Counter[str]()
    for label, stretch in itertools.groupby(labels):
        stretches += 1
        turns[label] += sum(1 for _ in stretch) <= _LONGEST_TURN
    # With a fast camera and a slow one, only the slow one's stretches are short, so a third is enough.
    return 3 * sum(count for count in turns.values() if count > 1) >= stretches > 0
