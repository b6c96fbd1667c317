"""Runs one target in a process of its own, with a cap on its memory and a deadline for each input."""

import faulthandler
import logging
import math
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
import time
import traceback
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

from tests.support.fuzz.mutations import in_bytes
from tests.support.fuzz.targets import TARGETS

_DEADLINE_S = 30  # for one input, on a busy machine
_LOG_TAIL = 3000


class Result(NamedTuple):
    cases: int
    refused: int
    faults: list[str]
    """A report for each place that failed, with the first input that made it fail."""


def fuzz(name, keep, *, seed=0, cases=math.inf, cpu_s=math.inf):
    """A case depends only on the seed and its number. Inputs that fail are saved in the folder `keep`."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        run = _Run(name, seed, Path(scratch).resolve(), keep)
        try:
            return process.submit(run.until, cases, cpu_s).result()
        except BrokenProcessPool:
            return run.after_crash()


class _Run:
    """The present case and the faults so far are kept in files, which outlast a crash or a hang."""

    def __init__(self, name, seed, scratch, keep):
        self._name, self._seed, self._keep = name, seed, keep
        self._log, self._input, self._number = scratch / "log", scratch / "input", scratch / "number"
        self._faults, self._folder = scratch / "faults", scratch / "case"
        self._faults.mkdir()
        self._folder.mkdir()
        self._number.write_text("0")
        self._input.touch()

    def until(self, cases, cpu_s):
        self._watch_process()
        target = TARGETS[self._name]
        parsers = [(parser, parser.samples()) for parser in target.parsers]
        for parser, samples in parsers:
            for sample in samples:  # none may be refused; and kernels compile before any limit applies
                parser.read(sample, self._empty_folder())
        sys.addaudithook(self._forbid_deleting_elsewhere)
        cap_bytes = psutil.Process().memory_info().data + target.memory_mib * 2**20
        resource.setrlimit(resource.RLIMIT_DATA, (cap_bytes, cap_bytes))
        end_s, case, refused = time.process_time() + cpu_s, 0, 0
        while case < cases and time.process_time() < end_s:
            parser, samples = parsers[case % len(parsers)]
            random = Random(f"{self._seed} {case}")
            mutate = random.choice([in_bytes, parser.mutate, parser.mutate])
            refused += self._is_refused(case, parser, mutate(random.choice(samples), random))
            case += 1
        return Result(case, refused, self._reports())

    def after_crash(self):
        self._report("crash", "It crashed or hung.\n" + self._log.read_text(errors="replace")[-_LOG_TAIL:])
        return Result(int(self._number.read_text()), 0, self._reports())

    def _watch_process(self):
        with self._log.open("wb") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        faulthandler.enable()
        logging.disable()

    def _forbid_deleting_elsewhere(self, event, arguments):
        """A spoilt input may name any folder."""
        if event == "shutil.rmtree" and not Path(arguments[0]).resolve().is_relative_to(self._folder):
            raise AssertionError(f"it would delete {arguments[0]}")

    def _is_refused(self, case, parser, data):
        self._number.write_text(str(case))
        self._input.write_bytes(data)
        faulthandler.dump_traceback_later(_DEADLINE_S, exit=True)
        try:
            parser.read(data, self._empty_folder())
        except parser.refusals:
            return True
        except Exception as error:  # noqa: BLE001 - finding these is the job
            frames = traceback.extract_tb(error.__traceback__)
            last = ([frame for frame in frames if "/edge/" in frame.filename] or frames)[-1]
            place = f"{type(error).__name__} {Path(last.filename).name} {last.lineno}"
            self._report(place, "".join(traceback.format_exception(error, limit=-8, chain=False)))
        finally:
            faulthandler.cancel_dump_traceback_later()
        return False

    def _report(self, place, text):
        if not (report := self._faults / place).exists():
            case = self._number.read_text()
            self._keep.mkdir(parents=True, exist_ok=True)
            saved = shutil.copy(self._input, self._keep / f"{self._name}-{self._seed}-{case}")
            heading = f"{self._name}, seed {self._seed}, case {case}, saved as {saved}"
            report.write_text(f"{heading}\n{text}", errors="replace")

    def _reports(self):
        return [report.read_text() for report in sorted(self._faults.iterdir())]

    def _empty_folder(self):
        shutil.rmtree(self._folder)
        self._folder.mkdir()
        return self._folder
