"""Decide how a video's colors are to be read."""

import av

from shroudcam.values import Size

COLORSPACE_UNSPECIFIED = 2  # AVCOL_SPC_UNSPECIFIED
_COLORSPACE_IPT_C2 = 15
_DOVI_PROFILE_INDEX, _DOVI_COMPATIBILITY_INDEX = 2, 7  # in AVDOVIDecoderConfigurationRecord
_DOVI_IPT_PROFILES = (5, 10, 20)  # with compatibility ID 0


def is_high_definition(size: Size) -> bool:
    """Whether untagged video of this size is BT.709 by convention, rather than BT.601."""
    return max(size) >= 1280 or min(size) > 576


def is_dolby_vision_only(stream: av.VideoStream, frame: av.VideoFrame) -> bool:
    """Whether the base layer is in Dolby's IPT color space, which looks green and purple if read as YCbCr."""
    if record := stream.cctx.coded_side_data.get("dovi_conf"):
        return record[_DOVI_PROFILE_INDEX] in _DOVI_IPT_PROFILES and not record[_DOVI_COMPATIBILITY_INDEX]
    # Remuxing can lose the record. A compatible base layer always states its matrix.
    has_metadata = frame.side_data.get("DOVI_METADATA") is not None
    return has_metadata and frame.colorspace in (COLORSPACE_UNSPECIFIED, _COLORSPACE_IPT_C2)
