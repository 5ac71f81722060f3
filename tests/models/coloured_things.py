"""A picture for the test models that find things by colour, and where an instance would be covered in it."""

import cv2
import numpy as np

from shroudcam.filters.findings import FRINGE
from shroudcam.filters.grid import likelihood
from shroudcam.values import size_of

RED, GREEN, BLUE = (0, 0, 255), (0, 255, 0), (255, 0, 0)
ELLIPSES = {RED: (0.2, 0.3, 0.08, 0.15), GREEN: (0.5, 0.6, 0.07, 0.25), BLUE: (0.9, 0.8, 0.12, 0.14)}


def painted(width=640, height=352):
    """Three ellipses on a noisy grey. The blue one runs off the right edge."""
    image = np.random.default_rng(0).integers(96, 160, (height, width, 3), np.uint8)
    for colour, shares in ELLIPSES.items():
        x, y, across, down = np.rint(np.multiply(shares, (width, height) * 2)).astype(int).tolist()
        cv2.ellipse(image, (x, y), (across, down), 0, 0, 360, colour, -1)
    return image


def place_of(colour, image):
    return (image == colour).all(axis=2)


def covered(instances, labels, image, *, least_score=0.3, cut=FRINGE):
    """Where the filters would find those labels."""
    place = np.zeros(image.shape[:2], bool)
    for instance in instances:
        if instance.score_as(labels) >= least_score:
            place |= likelihood(instance, size_of(image)) > cut
    return place
