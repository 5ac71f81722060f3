"""Measure the activation ranges of DETR's backbone: python -m training.calibrate_detr DATA"""

import argparse
import json
from pathlib import Path

import numpy as np

from shroudcam.models.detr_graph import RANGES_FILE, DetrGraph
from shroudcam.models.detr_input import detr_inputs
from shroudcam.models.downloads import DETR_WEIGHTS
from shroudcam.models.runtime import Network
from shroudcam.models.store import ModelStore
from training.files import read
from training.mask_examples import PIXELS

PHOTOS = 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/train")
    photos = sorted((parser.parse_args().data / "coco/train/images").glob("*.jpg"))
    detr = DetrGraph(ModelStore().downloaded(DETR_WEIGHTS), None)
    graph = detr.graph
    extremes = {
        name: graph.op("Concat", graph.op("ReduceMin", tensor), graph.op("ReduceMax", tensor), axis=0)
        for name, tensor in detr.backbone.activations.items()
    }
    network = Network(graph.finish(extremes))
    chosen = photos[:: max(1, len(photos) // PHOTOS)][:PHOTOS]
    runs = [network.run(detr_inputs(read(photo), PIXELS)) for photo in chosen]
    lines = []
    for name in extremes:
        # A typical photo's extremes: clipping a rare outlier costs less than a coarser grid everywhere.
        low, high = np.median([run[name].ravel() for run in runs], axis=0).tolist()
        lines.append(f'  "{name}": {json.dumps([round(min(low, 0.0), 4), round(high, 4)])}')
    RANGES_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
