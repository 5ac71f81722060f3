"""The profile's segmenter and room recogniser: a built-in one, or a file."""

from collections.abc import Callable, Collection
from pathlib import Path

from PySide6.QtWidgets import QVBoxLayout, QWidget

from shroudcam.app.catalogue import ROOM_NAMES, TICKS
from shroudcam.app.choices import Choices
from shroudcam.app.lineup import Lineup
from shroudcam.app.model_choice import (
    DETECTRON2,
    DETR,
    ROOM_RECOGNISERS,
    SEGMENTERS,
    SIGLIP,
    ModelChoice,
    Offer,
)
from shroudcam.app.session import Session
from shroudcam.ui.errands import Errands
from shroudcam.ui.notice import Notice
from shroudcam.ui.sheet import Question, ask_for_files
from shroudcam.ui.widgets import Picker, label, plain_tip

_TITLES = {DETR: "DETR (built in)", DETECTRON2: "Detectron2 Mask R-CNN", SIGLIP: "SigLIP (built in)"}
_ABOUT = {
    DETR: "Knows 80 everyday things. For more, choose an RF-DETR-Seg export or a Detectron2 checkpoint.",
    DETECTRON2: "Knows the same 80 things as DETR, and takes seconds a look without a graphics card.",
    SIGLIP: "Knows ten kinds of room. For your own, choose a file made by “shroudcam train-rooms”.",
}
_MOST_NAMES = 8


class ModelsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.segmenter = _ModelPicker("Model for things", SEGMENTERS, lambda one: self._try(one, None))
        self.rooms = _ModelPicker("Model for rooms", ROOM_RECOGNISERS, lambda one: self._try(None, one))
        self.about_things, self.about_rooms = label(kind="faint", wrap=True), label(kind="faint", wrap=True)
        self.problem, self.errands = Notice("alert", "warning"), Errands()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 14, 0, 0)
        column.setSpacing(8)
        for title, picker, about in (
            ("Finding &things", self.segmenter, self.about_things),
            ("Telling &rooms apart", self.rooms, self.about_rooms),
        ):
            caption = label(title, "heading")
            caption.setBuddy(picker)
            for widget in (caption, picker, about):
                column.addWidget(widget)
            column.addSpacing(10)
        column.addWidget(self.problem)
        column.addWidget(self.errands)
        column.addStretch()
        column.addWidget(label("These belong to the profile. The call pauses while a model loads.", "faint"))

    def refresh(self) -> None:
        profile = self._session.profile
        lineup, choice = profile.lineup, profile.model_choice
        for picker, chosen in ((self.segmenter, choice.segmenter), (self.rooms, choice.rooms)):
            picker.setEnabled(self._session.profile_problem is None)
            picker.show_choice(chosen)
        self.about_things.setText(_ABOUT.get(choice.segmenter) or _about_things(lineup))
        self.about_rooms.setText(_ABOUT.get(choice.rooms) or _about_rooms(lineup))
        self.problem.say(choice.problem or (self._session.status.problem if profile.models else None))

    def _try(self, segmenter: str | None, rooms: str | None) -> None:
        def read(choices: Choices) -> tuple[ModelChoice, frozenset[str]]:
            choice = choices.profile.model_choice.choosing(segmenter, rooms)
            return choice, choices.profile.names_unknown_to(choice)

        self.errands.follow(self._session.manage(read), then=lambda found: self._confirm(*found))

    def _confirm(self, choice: ModelChoice, lost: frozenset[str]) -> None:
        def use(_: object = None) -> None:
            self._session.edit_profile(lambda profile: profile.without(lost).using(choice))
            self.errands.say(None)

        if not lost:
            use()
            return
        words = f"That model does not know {_listed(sorted(lost))}. Your rules for that will be removed."
        Question(self, "Change the model?", words, "Remove and change", use)


class _ModelPicker(Picker):
    """Shows the choice in force, and only reports picks."""

    def __init__(self, name: str, offer: Offer, on_pick: Callable[[str], None]) -> None:
        super().__init__(name)
        self._offer, self._on_pick, self._chosen = offer, on_pick, ""
        self.activated.connect(self._report)

    def show_choice(self, chosen: str) -> None:
        if self.view().isVisible():
            return
        if chosen != self._chosen:
            self._chosen = chosen
            self.clear()
            for one in dict.fromkeys((*self._offer.built_in, chosen)):
                self.addItem(_TITLES.get(one, Path(one).name), one)
            self.addItem("Choose a file…", None)
            self.setToolTip(plain_tip(_TITLES.get(chosen, chosen)))
        self.setCurrentIndex(self.findData(chosen))

    def _report(self) -> None:
        if picked := self.currentData():
            self._on_pick(picked)
            return
        kinds = f"Models ({' '.join(f'*{ending}' for ending in self._offer.endings)})"
        ask_for_files(self, "Choose a model", kinds, lambda paths: self._on_pick(str(paths[0])))


def _about_things(lineup: Lineup) -> str:
    if not (labels := lineup.choice.labels):
        return ""
    own = [name for name in labels if name not in TICKS]
    adds = f"Adds to the list of things: {_listed(own)}." if own else f"Knows {len(labels)} everyday things."
    return (
        f"{adds} DETR still finds the everyday things that it does not know." if lineup.lacks_things else adds
    )


def _about_rooms(lineup: Lineup) -> str:
    if not (rooms := lineup.choice.room_names):
        return ""
    rest = " SigLIP still tells any other room that has rules." if set(ROOM_NAMES).difference(rooms) else ""
    return f"Knows {_listed(rooms)}.{rest}"


def _listed(names: Collection[str]) -> str:
    shown = ", ".join(f"“{name}”" for name in list(names)[:_MOST_NAMES])
    return f"{shown} and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else shown
