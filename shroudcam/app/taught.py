"""Teach from the running session, and keep the profiles in step with what is learnt and forgotten."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from shroudcam.app import pointing
from shroudcam.app.choices import Choices
from shroudcam.app.lookout.motions import Motions
from shroudcam.app.naming import numbered_if_taken
from shroudcam.app.session import Session
from shroudcam.app.status import Sighting
from shroudcam.app.teaching.lessons import TeachingError
from shroudcam.app.teaching.teacher import VIEWS_AT_ONCE, Teacher
from shroudcam.app.ticks import squeeze
from shroudcam.filters.grid import grid_for, shrink
from shroudcam.values import Box, Image, size_of

FILMING_S = 4.0
_RECOGNISED_WITHIN_S = 15.0
_naming = threading.Lock()
_being_taught: set[str] = set()  # a lesson takes seconds, and its name must not pass for free meanwhile


def hide_example(session: Session, name: str, image_bgr: Image, box: Box) -> Future[str]:
    def teach(teacher: Teacher) -> str:
        with _reserved(session, name) as own_name:
            return teacher.teach_thing(own_name, image_bgr, box)

    return _hide(session, teach)


def hide_words(session: Session, words: str) -> Future[str]:
    def teach(teacher: Teacher) -> str:
        for thing in session.choices.library.lessons.things.values():
            if thing.by_words and squeeze(thing.name) == squeeze(words):
                return thing.name
        with _reserved(session, words) as own_name:
            return teacher.describe_thing(words, name=own_name)

    return _hide(session, teach)


def teach_room(session: Session, name: str) -> Future[str]:
    def teach(teacher: Teacher) -> str:
        frames_bgr = []
        for _ in range(VIEWS_AT_ONCE):
            time.sleep(FILMING_S / VIEWS_AT_ONCE)
            frames_bgr.append(camera_picture(session))
        matte = session.perceive(session.store).matte()  # the engine's own serves one thread
        people = [matte(shrink(image, grid_for(size_of(image)))) for image in frames_bgr]
        return teacher.teach_room(name, frames_bgr, people)

    return _learn(session, teach)


def add_room(session: Session, name: str) -> Future[str]:
    return _learn(session, lambda teacher: teacher.add_room(name))


def choose_kinds(session: Session, room: str, kinds: Collection[str]) -> Future[None]:
    return session.manage(lambda choices: choices.library.choose_kinds(room, kinds))


def forget(session: Session, name: str) -> Future[None]:
    def work(choices: Choices) -> None:
        choices.drop_names({name})  # first, since a profile that names something unknown cannot be read
        choices.library.forget(name)

    return session.manage(work)


def forget_everything(session: Session) -> Future[None]:
    def work(choices: Choices) -> None:
        lessons = choices.library.lessons
        choices.drop_names({*lessons.things, *lessons.rooms})
        choices.library.forget_everything()
        Motions().forget_all()

    return session.manage(work)


def remember_me(session: Session, wanted: bool) -> Future[None]:
    def work(choices: Choices) -> None:
        appearance = session.status.insight.appearance
        if wanted and (appearance is None or session.is_demo):
            raise TeachingError("You have not been seen yet. Sit in front of your camera, and try again.")
        choices.library.remember_presenter(appearance if wanted else None)

    return session.manage(work)


def this_is_me(session: Session, person: Sighting) -> Future[None]:
    """Someone who is remembered is remembered anew, as they look today."""
    before = session.status.insight.appearance
    pointing.appoint(session, person)

    def work(choices: Choices) -> None:
        give_up_at_s = time.monotonic() + _RECOGNISED_WITHIN_S
        while (now := session.status.insight.appearance) is None or now is before:
            if time.monotonic() > give_up_at_s:
                raise TeachingError("You could not be made out. Keep still, and try again.")
            time.sleep(0.1)
        if choices.lessons.presenter is not None and not session.is_demo:
            choices.library.remember_presenter(now)

    return session.manage(work)


def camera_picture(session: Session) -> Image:
    if (image_bgr := session.status.source_bgr) is None:
        raise TeachingError("There is no picture from the camera just now.")
    return image_bgr


@contextmanager
def _reserved(session: Session, stem: str) -> Iterator[str]:
    """Teaching under a name that is in use would replace that thing, and so stop hiding it."""
    with _naming:
        name = numbered_if_taken(stem, [*_being_taught, *session.choices.library.lessons.things])
        _being_taught.add(name)
    try:
        yield name
    finally:
        with _naming:
            _being_taught.remove(name)


def _hide(session: Session, teach: Callable[[Teacher], str]) -> Future[str]:
    def teach_and_tick(teacher: Teacher) -> str:
        name = teach(teacher)
        session.choices.sync()  # the profile may have been unreadable for want of this very name
        if problem := session.profile_problem:
            raise TeachingError(f"“{name}” has been learnt, but could not be ticked. {problem}")
        session.edit_profile(lambda profile: profile.with_tick(name, True))
        return name

    return _learn(session, teach_and_tick)


def _learn(session: Session, teach: Callable[[Teacher], str]) -> Future[str]:
    def work(_: Choices) -> str:
        name = teach(session.teacher)
        session.engine.order(lambda pipeline: pipeline.cut())  # what was cleared was not examined for it
        return name

    return session.manage(work)
