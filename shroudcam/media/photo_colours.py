"""Whatever colours a photo is stored in, as 8-bit sRGB."""

import io
from contextlib import suppress

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageCms

from shroudcam.media.hdr import HDR_TRANSFERS, tone_map
from shroudcam.values import Image, Mask

_DEEP_GREYS = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")


def to_bgr(picture: Pillow.Image) -> tuple[Image, Mask | None]:
    """The colours, and the opacity unless all of it is opaque."""
    profile, video_colours = picture.info.get("icc_profile"), picture.info.get("nclx_profile") or {}
    if picture.mode in _DEEP_GREYS:
        picture = _to_8_bits(picture)
    grey = picture.mode in ("1", "L", "LA")
    alpha = None
    if picture.has_transparency_data:
        picture = picture.convert("LA" if grey else "RGBA")
        alpha = np.array(picture.getchannel("A"))
    if picture.mode != "CMYK":
        picture = picture.convert("L" if grey else "RGB")
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):  # viewers also ignore a profile that does not fit
            stored = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            picture = (
                ImageCms.profileToProfile(picture, stored, ImageCms.createProfile("sRGB"), outputMode="RGB")
                or picture
            )
    image: Image = cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)
    if not profile and (transfer := video_colours.get("transfer_characteristics")) in HDR_TRANSFERS:
        image = tone_map(image.astype(np.uint16) * 257, transfer)
    return image, alpha if alpha is not None and alpha.min() < 255 else None


def _to_8_bits(picture: Pillow.Image) -> Pillow.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit photo white."""
    values = np.nan_to_num(np.asarray(picture, np.float32))
    white = max(1.0 if picture.mode == "F" else 65535.0, float(values.max()))
    grey = Pillow.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))
    if (clear := picture.info.get("transparency")) is not None:
        grey.putalpha(Pillow.fromarray(np.where(values == clear, 0, 255).astype(np.uint8)))
    return grey
