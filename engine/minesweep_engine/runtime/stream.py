"""SplitMix64 (Steele, Lea and Flood, 2014), read by position so that any trial can be dealt alone."""

from minesweep_engine.runtime.bits import shift_down, signed, wrapping_add, wrapping_mul
from minesweep_engine.runtime.jit import inline

GOLDEN = signed(0x9E3779B97F4A7C15)
_FIRST_MIX = signed(0xBF58476D1CE4E5B9)
_SECOND_MIX = signed(0x94D049BB133111EB)


@inline
def random_word(seed: int, index: int) -> int:
    """Return the random word at position `index`, from 0, of the generator started at `seed`."""
    word = wrapping_add(seed, wrapping_mul(wrapping_add(index, 1), GOLDEN))
    word = wrapping_mul(word ^ shift_down(word, 30), _FIRST_MIX)
    word = wrapping_mul(word ^ shift_down(word, 27), _SECOND_MIX)
    return word ^ shift_down(word, 31)
