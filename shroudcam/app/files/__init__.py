"""Filter recordings, photos and folders."""
