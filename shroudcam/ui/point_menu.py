"""What can be done with whatever was clicked, or drawn round."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from shroudcam.app import pointing, taught
from shroudcam.app.catalogue import BYSTANDERS, PERSON
from shroudcam.app.profile import Profile
from shroudcam.app.session import Session
from shroudcam.app.status import Sighting
from shroudcam.ui.errands import Errands
from shroudcam.ui.overlay import Overlay
from shroudcam.ui.sheet import Question
from shroudcam.ui.targets import Target
from shroudcam.ui.widgets import add_item, plain_item
from shroudcam.ui.wording import hidden_from_now, title_of
from shroudcam.values import Box, Image

_BY_EXAMPLE = "Shroudcam learns its look, and hides it wherever it finds it. No picture of it is kept."


class PointMenu(QMenu):
    def __init__(self, session: Session, errands: Errands, overlay: Overlay, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._errands, self._overlay = session, errands, overlay
        overlay.picked.connect(self._offer_for)
        overlay.drawn.connect(self._offer_for_box)
        self.aboutToHide.connect(self._drop_draft)

    def _offer_for(self, target: Target, place: QPoint) -> None:
        self.clear()
        self.addAction(plain_item(target.title)).setEnabled(False)
        self.addSeparator()
        subject = target.subject
        if isinstance(subject, pointing.Area):
            add_item(self, "&Remove this zone", partial(pointing.remove_area, self._session, subject))
        elif subject.is_presenter:
            self._add_for_presenter()
        elif subject.label == PERSON:
            self._add_for_person(subject)
        else:
            self._add_for_thing(subject)
        self.popup(place)

    def _offer_for_box(self, box: Box, place: QPoint) -> None:
        self.clear()
        add_area = partial(pointing.add_area, self._session, box)
        add_item(self, "Always &hide this area", partial(add_area, is_live=False))
        add_item(self, "Always &show this area live (people stay hidden)", partial(add_area, is_live=True))
        for action in self.actions():
            action.setEnabled(self._session.profile_problem is None)
        if (image_bgr := self._session.status.source_bgr) is not None:
            add_item(self, "Hide this &thing, wherever it goes…", partial(self._ask_for_name, image_bgr, box))
        self.popup(place)

    def _add_for_presenter(self) -> None:
        is_remembered = self._session.choices.lessons.presenter is not None
        done = "You are no longer remembered." if is_remembered else "You will be remembered by your colours."

        def toggle() -> None:
            self._errands.follow(taught.remember_me(self._session, not is_remembered), then=lambda _: done)

        add_item(self, "&Remember me from call to call", toggle, ticked=is_remembered)

    def _add_for_person(self, person: Sighting) -> None:
        session = self._session
        add_item(
            self,
            "This is &me",
            lambda: self._errands.follow(taught.this_is_me(session, person), "Looking at you…"),
        )
        if person.hidden:
            add_item(self, "&Let them be seen", partial(pointing.let_be_seen, session, person))
        elif session.status.insight.has_guests:
            add_item(self, "&Hide them again", partial(pointing.dismiss_guests, session))
        if BYSTANDERS not in session.profile.hide:
            add_item(self, "Hide &other people", partial(self._tick, BYSTANDERS))

    def _add_for_thing(self, thing: Sighting) -> None:
        session, kind = self._session, plain_item(title_of(thing.label))
        ticks = pointing.ticks_behind(session.profile, thing.label, session.status.room)
        if pointing.is_let_through(session, thing):
            add_item(self, "Hide this &one again", partial(pointing.let_through, session, thing, False))
        elif thing.hidden:
            add_item(
                self,
                "Show this &one, while it stays there",
                partial(pointing.let_through, session, thing, True),
            )
        elif (image_bgr := session.status.source_bgr) is not None:
            add_item(
                self, "Hide this &one", partial(self._teach, image_bgr, thing.box, f"this {thing.label}")
            )
        if ticks:
            names = ", ".join(dict.fromkeys(plain_item(title_of(tick)) for tick, _ in ticks))
            add_item(self, f"Show &all: {names}", partial(self._untick, ticks))
        elif not thing.hidden:
            add_item(self, f"Hide &all: {kind}", partial(self._tick, thing.label))

    def _tick(self, tick: str) -> None:
        self._session.edit_profile(lambda profile: profile.with_tick(tick, True))

    def _untick(self, ticks: list[tuple[str, str | None]]) -> None:
        def change(profile: Profile) -> Profile:
            for tick, room in ticks:
                profile = profile.with_tick(tick, False, room)
            return profile

        self._session.edit_profile(change)

    def _ask_for_name(self, image_bgr: Image, box: Box) -> None:
        teach = partial(self._teach, image_bgr, box)
        Question(self._overlay.window(), "What is it called?", _BY_EXAMPLE, "Hide it", teach, suggestion="")

    def _teach(self, image_bgr: Image, box: Box, name: str) -> None:
        lesson = taught.hide_example(self._session, name, image_bgr, box)
        self._errands.follow(lesson, "Learning its look. It is not hidden yet.", hidden_from_now)

    def _drop_draft(self) -> None:
        self._overlay.draft = None
        self._overlay.update()
