import pytest
from skimage import data


@pytest.fixture(scope="session")
def photos():
    return {name: getattr(data, name)()[..., ::-1].copy() for name in ("astronaut", "coffee", "chelsea")}
