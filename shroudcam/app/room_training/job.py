"""From a folder of photos to a scored model file, with all that can be refused checked first."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import cv2

from shroudcam.app.files.threads import prefetched
from shroudcam.app.room_training.batches import BATCH, batches
from shroudcam.app.room_training.confusion_picture import draw_confusion
from shroudcam.app.room_training.folders import Tell, find_photos, require_enough
from shroudcam.app.room_training.photos import RoomPhoto, read_photos
from shroudcam.app.room_training.scores import Scores
from shroudcam.app.room_training.split import Split, split_photos
from shroudcam.app.system import install_command
from shroudcam.media.output_file import atomic_output, writing
from shroudcam.models.onnx_rooms import OnnxRooms
from shroudcam.values import ShroudcamError

if TYPE_CHECKING:
    from shroudcam.models.alexnet_weights import Weights

_FEWEST_STEPS = 150  # or a small folder would end before the network had settled


class Track(Protocol):
    def __call__[Item](self, items: Iterable[Item], what: str, total: int) -> Iterator[Item]:
        """The same items, with their progress shown."""


@dataclass(frozen=True)
class TrainingJob:
    folder: Path
    output: Path
    starting_weights: Callable[[], Weights | None]  # called once PyTorch is known to be there
    tell: Tell
    track: Track
    epochs: int | None = None
    seed: int = 0
    overwrite: bool = False

    @property
    def picture(self) -> Path:
        return self.output.with_name(f"{self.output.stem}-confusion.png")

    def run(self) -> Scores:
        """A failure leaves no file. The scores are those of the exported file."""
        paths = find_photos(self.folder, self.tell)
        with (
            atomic_output(self.output, overwrite=self.overwrite) as draft,
            atomic_output(self.picture, overwrite=self.overwrite) as picture_draft,
        ):
            _require_pytorch()
            weights = self.starting_weights()
            split = self._read(paths)
            self._train(tuple(paths), split, weights, draft)
            scores = self._score(OnnxRooms(draft), split.held_back)
            title = f"AlexNet, {'trained from scratch' if weights is None else 'fine-tuned'}"
            with writing(self.picture):
                picture_draft.write_bytes(cv2.imencode(".png", draw_confusion(scores, title))[1].tobytes())
        return scores

    def _read(self, paths: Mapping[str, Sequence[Path]]) -> Split:
        photos = []
        for result in self.track(read_photos(paths), "Reading photos", sum(map(len, paths.values()))):
            if isinstance(result, RoomPhoto):
                photos.append(result)
            else:
                self.tell(f"Left out: {result}")
        rooms = {room: [photo for photo in photos if photo.room == room] for room in paths}
        require_enough(rooms, self.folder)
        self.tell("Photos: " + ", ".join(f"{room} {len(own)}" for room, own in rooms.items()))
        return split_photos(photos, self.seed, self.tell)

    def _train(self, rooms: Sequence[str], split: Split, weights: Weights | None, target: Path) -> None:
        from shroudcam.models import alexnet

        network = alexnet.RoomNetwork(rooms, weights, seed=self.seed)
        per_epoch = math.ceil(len(split.training) / BATCH)
        epochs = self.epochs or max(network.regimen.epochs, math.ceil(_FEWEST_STEPS / per_epoch))
        steps = epochs * per_epoch
        self.tell(
            f"Training on {len(split.training)} photos, with {len(split.held_back)} held back. "
            f"Epochs: {epochs}. Device: {alexnet.training_device()}."
        )
        drawn = batches(split.training, rooms, side=network.regimen.side, steps=steps, seed=self.seed)
        losses = []
        with prefetched(drawn, buffer_size=4) as ready:
            for loss in self.track(alexnet.train(network, ready, steps), "Training", steps):
                losses.append(loss)
                if len(losses) % (per_epoch * math.ceil(epochs / 10)) == 0:
                    recent = sum(losses[-per_epoch:]) / per_epoch
                    self.tell(f"Epoch {len(losses) // per_epoch} of {epochs}: loss {recent:.3f}")
        with writing(self.output):
            alexnet.export(network, target)

    def _score(self, recogniser: OnnxRooms, photos: Sequence[RoomPhoto]) -> Scores:
        answers = []
        for photo in self.track(photos, "Testing", len(photos)):
            chances = recogniser.recognise(photo.image_bgr)
            answers.append((photo.room, max(chances, key=chances.__getitem__)))
        return Scores.of(recogniser.rooms, answers)


def _require_pytorch() -> None:
    try:
        import torchvision  # noqa: F401
    except (ImportError, OSError, RuntimeError) as error:  # the last, when its build does not match torch's
        raise ShroudcamError(
            f"Training needs the `train` extra, PyTorch and torchvision ({error}). Install them with:\n"
            f"  {install_command('torch', 'torchvision')}"
        ) from error
