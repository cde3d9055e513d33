"""Random choices of numbers and colours."""

import colorsys
import random

Colour = tuple[int, int, int]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))


def brightness(colour: Colour) -> float:
    return 0.3 * colour[0] + 0.5 * colour[1] + 0.2 * colour[2]


class Chance(random.Random):
    def maybe(self, probability: float) -> bool:
        return self.random() < probability

    def colour(self) -> Colour:
        """Choose any colour, with greys and pale tints as common as they are on screens."""
        saturation = self.choice([0, self.uniform(0, 0.2), self.uniform(0, 0.6), self.random()])
        value = self.choice([self.uniform(0.05, 1), self.uniform(0.6, 1)])
        return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(self.random(), saturation, value))

    def shade(self, colour: Colour, least: float, most: float) -> Colour:
        """Make a colour lighter or darker, by a share of the full range between `least` and `most`."""
        step = 255 * self.uniform(least, most) * self.choice([-1, 1])
        if not 0 <= brightness(colour) + step <= 255:
            step = -step
        return tuple(min(255, max(0, round(part + step))) for part in colour)

    def ink(self, paper: Colour, wish: Colour | None = None) -> Colour:
        """Choose a colour that can be read on `paper`, which is `wish` if that will do."""
        ink = wish or self.colour()
        while abs(brightness(ink) - brightness(paper)) < 45 and (
            sum(abs(a - b) for a, b in zip(ink, paper, strict=True)) < 170
        ):
            ink = mix(ink, WHITE if brightness(paper) < 128 else BLACK, 0.3)
        return ink
