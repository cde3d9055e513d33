"""Parse one replay file with ms_toollib, and print its game as JSON: `replay_child.py SUFFIX < FILE`.

This runs as a process of its own, because a damaged file makes the library abort. It prints only numbers, so
the player's name stays here. It imports nothing of ours, so that it starts in milliseconds.
"""

import json
import resource
import sys
from collections.abc import Iterator
from typing import Any

import ms_toollib

_READERS = {
    ".avf": ms_toollib.AvfVideo,
    ".evf": ms_toollib.EvfVideo,
    ".mvf": ms_toollib.MvfVideo,
    ".rmv": ms_toollib.RmvVideo,
}
_HIDDEN, _FLAG = 10, 11  # in the library's views, where 0 to 8 are open
_FLAGS, _OPENS = 1, 2  # an event's `useful_level`: 0 changes nothing, and from 2 on it opens cells


def _actions(video: Any) -> Iterator[tuple[list[tuple[int, int]], bool, float]]:
    """Yield the cells of each click that changed the board, whether it was a flag, and its time."""
    for event in (event for event in video.events if event.useful_level and event.event.is_mouse()):
        mouse, view = event.event.unwrap_mouse(), event.prior_game_board.game_board
        row, col = mouse.y // video.pix_size, mouse.x // video.pix_size
        if view[row][col] in (_HIDDEN, _FLAG):
            yield [(row, col)], event.useful_level == _FLAGS, event.time
        elif event.useful_level >= _OPENS:
            rows = range(max(row - 1, 0), min(row + 2, video.row))
            cols = range(max(col - 1, 0), min(col + 2, video.column))
            yield [(r, c) for r in rows for c in cols if view[r][c] == _HIDDEN], False, event.time


def main(suffix: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # or an abort may leave a core file behind
    video: Any = _READERS[suffix]("", list(sys.stdin.buffer.read()))
    video.parse()
    game = {"mode": video.mode}
    if video.mode == 0:
        video.analyse()
        last = video.events[-1]
        game |= {
            "layout": [[number < 0 for number in row] for row in video.board],
            "actions": list(_actions(video)),
            "opened": [[number <= 8 for number in row] for row in last.next_game_board.game_board],
            "three_bv_cleared": last.key_dynamic_params.bbbv_solved,
        }
    json.dump(game, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
