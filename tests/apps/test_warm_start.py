"""The kernels that one start compiles serve the next."""

from tests.support import wait_for
from tests.support.commands import Process, write_config


def test_a_second_start_with_pots_compiles_nothing(tmp_path, port, subscribe):
    config, cache = write_config(tmp_path, port, {"grid": {"rows": 2, "columns": 3}}), tmp_path / "cache"

    def kernels_after_a_start():
        heard = subscribe(port)
        before = len(heard.payloads("/pots"))
        daemon = Process(tmp_path / "log", "run", "--config", config, env={"NUMBA_CACHE_DIR": str(cache)})
        try:
            wait_for(lambda: len(heard.payloads("/pots")) > before + 3, 200)
        finally:
            daemon.stop()
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nb[ic]")}

    first = kernels_after_a_start()
    assert first
    assert kernels_after_a_start() == first
