"""Writing replay files for tests."""

from pathlib import Path

import ms_toollib

PLAYER = "Secret Name"
BUTTONS = {"open": ["lc", "lr"], "flag": ["rc", "rr"], "chord": ["lc", "cc", "lr", "rr"]}
LAYOUT = ["....", "*...", "....", "*..*"]
WRONG_CHORD = [("open", 0, 0), ("flag", 1, 1), ("chord", 0, 0)]
# r3c2 is a guess, although other cells are provably safe.
WON = [
    ("flag", 3, 3),
    ("open", 0, 3),
    ("open", 3, 2),
    ("open", 0, 0),
    ("flag", 1, 0),
    ("open", 2, 0),
    ("open", 3, 1),
]


def write(path, clicks, layout=LAYOUT, mode=0):
    """Write a game as an .evf file."""
    numbers = ms_toollib.cal_board_numbers([[-(cell == "*") for cell in row] for row in layout])
    video = ms_toollib.BaseVideo(numbers, 16)
    for kind, row, col in clicks:
        for event in BUTTONS[kind]:
            video.step(event, (16 * row + 8, 16 * col + 8))
    video.use_question = video.use_cursor_pos_lim = video.use_auto_replay = False
    video.is_official = video.is_fair = True
    video.mode, video.software, video.country, video.device_uuid = mode, "test", "XX", [0] * 32
    video.player_identifier, video.race_identifier, video.unique_identifier = PLAYER, "", ""
    video.generate_evf_v4_raw_data()
    Path(path).write_bytes(bytes(video.raw_data))
    return path
