from minesweep.players.naming import abridged


def test_settings_changed_in_turn_are_named_by_the_change():
    words = [["a=1", "b=1", "c=1"], ["a=2", "b=1", "c=1"], ["a=1", "b=2", "c=1"], ["a=1", "b=1", "c=2"]]
    assert abridged(["fast"] * 4, words) == [[], ["a=2"], ["b=2"], ["c=2"]]


def test_a_grid_and_a_few_settings_are_named_in_full():
    grid = [[f"a={a}", f"b={b}", f"c={c}"] for a in (1, 2) for b in (1, 2) for c in (1, 2)]
    few = [["a=1", "b=1"], ["a=2", "b=1"], ["a=1", "b=2"]]
    assert abridged(["fast"] * 8 + ["best"] * 3, grid + few) == grid + few


def test_a_usual_value_is_not_confused_with_a_missing_one():
    words = [["a=1", "b=1", "c=1"], ["a=1", "b=1"], ["a=2", "b=2", "c=1"]]
    assert abridged(["mine"] * 3, words) == words
