import tempfile

import pytest


@pytest.fixture(autouse=True)
def no_files_left(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary files é")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("WARPSIM_STORE", "none")
    yield
    assert list(folder.glob("warpsim-*")) == []
