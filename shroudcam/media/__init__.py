"""Frames in and out: cameras, video and photo files, the virtual camera."""
