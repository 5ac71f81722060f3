"""Embed the built-in phrases with SigLIP's text tower. Run it after changing one; it needs no PyTorch."""

import numpy as np
from safetensors.numpy import save_file

from shroudcam.models.prompts import EMBEDDINGS_FILE, PHRASES
from shroudcam.models.siglip import TextEmbedder
from shroudcam.models.store import ModelStore

if __name__ == "__main__":
    rows = TextEmbedder.from_store(ModelStore())(PHRASES).astype(np.float16)
    save_file(dict(zip(PHRASES, rows, strict=True)), EMBEDDINGS_FILE)
