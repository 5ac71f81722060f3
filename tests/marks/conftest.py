import pytest
from skimage import data


@pytest.fixture
def astronaut():
    return data.astronaut()[..., ::-1].copy()
