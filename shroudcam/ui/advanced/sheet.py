"""The Advanced dialog."""

from PySide6.QtWidgets import QTabWidget, QWidget

from shroudcam.app.session import Session
from shroudcam.ui.advanced.beacons import BeaconsPage
from shroudcam.ui.advanced.detection import DetectionPage
from shroudcam.ui.advanced.general import GeneralPage
from shroudcam.ui.advanced.models import ModelsPage
from shroudcam.ui.call_actions import CallActions
from shroudcam.ui.sheet import Sheet


class Advanced(Sheet):
    def __init__(self, session: Session, call: CallActions, parent: QWidget) -> None:
        super().__init__(parent, "Advanced", width=660)
        self.general, self.detection = GeneralPage(session, call), DetectionPage(session)
        self.models, self.beacons = ModelsPage(session), BeaconsPage(session)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Advanced settings")
        self.tabs.addTab(self.general, "&General")
        self.tabs.addTab(self.detection, "&Detection")
        self.tabs.addTab(self.beacons, "&Beacons")
        self.tabs.addTab(self.models, "&Models")
        self.body.addWidget(self.tabs)

    def refresh(self) -> None:
        self.general.refresh()
        self.detection.refresh()
        self.beacons.refresh()
        self.models.refresh()
