import threading

import pytest
import waitress

from edge.apps.setup.server import app_for
from edge.apps.setup.session import Session
from tests.support.commands import save
from tests.support.setup_page import CAMERA, SetupPage, tray


@pytest.fixture
def config(tmp_path):
    """One camera, whose folder holds a tray of two rows of three plants."""
    save(tmp_path / "frames/1.png", tray().bgr)
    (tmp_path / "leafedge.toml").write_text(f'[device]\nstate_dir = "state"\n\n{CAMERA}')
    return tmp_path / "leafedge.toml"


@pytest.fixture
def sit_down(config, open_page, screen, capsys):
    """Each call is a new sitting, with a server of its own. That runs in this process, to start quickly."""
    servers = []

    def sit_down(keys="", picture=None):
        if keys:
            config.write_text(config.read_text() + keys)
        app = app_for(Session(config, None, picture), "token", {"127.0.0.1"})
        servers.append(server := waitress.create_server(app, host="127.0.0.1", port=0, threads=1))
        threading.Thread(target=server.run, daemon=True).start()
        return SetupPage(
            open_page(f"http://127.0.0.1:{server.effective_port}/?token=token"), touch=screen.touch
        )

    yield sit_down
    for server in servers:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(server.close)
    assert "Traceback" not in capsys.readouterr().err
