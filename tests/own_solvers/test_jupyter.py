from jupyter_client.manager import start_new_kernel

CELL = """\
import minesweep, minesweep.runs.runner as runner
runner._write_report = bool  # figures would take most of the time
class Divides:
    def choose(self, position):
        return 1 / 0

minesweep.run(experiment="games", board="beginner", solver=["safest"], trials=50, workers=0, out="good")
minesweep.run(experiment="games", board="beginner", solver=Divides, trials=50, workers=0, out="bad")
"""


def test_a_real_kernel_shows_progress_and_a_solvers_traceback(tmp_path):
    manager, client = start_new_kernel(cwd=str(tmp_path))
    messages = []
    try:
        client.execute_interactive(CELL, output_hook=messages.append, timeout=300)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    shown = "".join(message["content"]["text"] for message in messages if message["msg_type"] == "stream")
    assert "\ngames: 100%, 50 games" in shown
    assert "\x1b" not in shown
    (error,) = (message["content"] for message in messages if message["msg_type"] == "error")
    assert "line 5, in choose" in error["evalue"]
    assert "ZeroDivisionError" in error["evalue"]
