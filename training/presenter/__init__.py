"""Train a network that tells the presenter from other people and held objects. The app does not use one yet.

Run `collect`, `label`, `train` and `export`, in that order. All but the first need torch, torchvision,
transformers and timm. They use a GPU if there is one, which is untested.
"""
