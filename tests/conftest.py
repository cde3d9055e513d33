import pytest

from minesweep.cli.main import main


@pytest.fixture
def cli(capsys):
    """Runs `minesweep ARGUMENT...` in this process. Gives its exit status, stdout and stderr."""

    def call(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def no_report(monkeypatch):
    """Figures take longer than most tests' runs, and have tests of their own."""
    monkeypatch.setattr("minesweep.runs.runner._write_report", lambda folder: None)
