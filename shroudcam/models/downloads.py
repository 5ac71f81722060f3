"""The pinned files that every model is made from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HubFile:
    repo: str
    revision: str
    filename: str


@dataclass(frozen=True)
class Wheel:
    """A package that is read as an archive and never installed, so one build serves every platform."""

    requirement: str
    python: tuple[int, int]
    platform: str


@dataclass(frozen=True)
class WebFile:
    url: str


@dataclass(frozen=True)
class Download:
    filename: str  # in the cache, and in a folder made for an offline machine
    size_bytes: int
    sha256: str
    source: HubFile | Wheel | WebFile


DETR_WEIGHTS = Download(
    "detr-resnet-50.safetensors",
    166_587_896,
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
    HubFile("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", "model.safetensors"),
)

MASK_RCNN_WEIGHTS = Download(
    "mask_rcnn_R_50_FPN_3x.pkl",
    177_841_981,
    "9a737e290372f1f70994ebcbd89d8004dbb3ae30a605fd915a190fa4a782dd66",
    WebFile(
        "https://dl.fbaipublicfiles.com/detectron2/COCO-InstanceSegmentation/"
        "mask_rcnn_R_50_FPN_3x/137849600/model_final_f10217.pkl"
    ),
)

_SIGLIP = ("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")
SIGLIP_WEIGHTS = Download(
    "siglip-base-patch16-224.safetensors",
    812_672_320,
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    HubFile(*_SIGLIP, "model.safetensors"),
)
SIGLIP_VOCABULARY = Download(
    "siglip-base-patch16-224.spiece.model",
    798_330,
    "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec",
    HubFile(*_SIGLIP, "spiece.model"),
)

DINO_WEIGHTS = Download(
    "dinov2-small.safetensors",
    88_249_960,
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    HubFile("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors"),
)

_OWL = ("google/owlvit-base-patch32", "cbc355fb364588351c5d51c7f74465e8e7ec6f72")
OWL_WEIGHTS = Download(
    "owlvit-base-patch32.safetensors",
    612_983_940,
    "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
    HubFile(*_OWL, "model.safetensors"),
)
OWL_VOCABULARY = Download(
    "owlvit-base-patch32.vocab.json",
    1_059_962,
    "e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349",
    HubFile(*_OWL, "vocab.json"),
)
OWL_MERGES = Download(
    "owlvit-base-patch32.merges.txt",
    524_619,
    "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a",
    HubFile(*_OWL, "merges.txt"),
)
OWL_FILES = (OWL_WEIGHTS, OWL_VOCABULARY, OWL_MERGES)

MEDIAPIPE_WHEEL = Download(
    "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
    35_622_638,
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
    Wheel("mediapipe==0.10.21", (3, 11), "manylinux_2_28_x86_64"),
)
RAPIDOCR_WHEEL = Download(
    "rapidocr-3.10.1-py3-none-any.whl",
    27_292_350,
    "2ee479ab844a802aaffb22b8dd3ae05b5a5f73094578cfdd533c16bf8431a31d",
    Wheel("rapidocr==3.10.1", (3, 11), "any"),
)
