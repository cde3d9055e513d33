"""From the bytes of a picture to its upright pixels, within the limits on its size."""

import io
import warnings

from PIL import Image, ImageOps

from minesweep.base.errors import InputError
from minesweep.boards.reading.files import MAX_PICTURE_BYTES

MAX_PIXELS = 50_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")


def open_picture(data: bytes) -> Image.Image:
    """Decode a picture, or the first frame of an animation, as a browser shows it on a white page."""
    if len(data) > MAX_PICTURE_BYTES:
        raise InputError(
            f"the picture is past the limit of {MAX_PICTURE_BYTES // 10**6} MB. Crop it to the board."
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # of many pixels, or of faults in the metadata
            picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
    except Image.DecompressionBombError:
        raise InputError(
            f"the picture is past the limit of {MAX_PIXELS // 10**6} megapixels. Crop it to the board."
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise InputError(
            "the picture is damaged or cut short, or is not a PNG, JPEG, WebP, GIF or BMP. Save it again."
        ) from None
    if picture.mode == "I;16":  # which `convert` would clip, and not scale
        picture = picture.point(lambda value: value / 256)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")
