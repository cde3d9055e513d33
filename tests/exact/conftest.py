import pytest

import minesweep


@pytest.fixture
def run(tmp_path, monkeypatch, no_report, no_figures):
    """Runs without Ray, in a folder of its own. Gives the summary tables."""
    monkeypatch.chdir(tmp_path)
    return lambda *overrides, out="run": minesweep.run(*overrides, "workers=0", f"out={out}").tables
