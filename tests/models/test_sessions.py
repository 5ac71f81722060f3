import onnxruntime
import pytest

from shroudcam.models.providers import CPU
from shroudcam.models.recipe import DATA
from shroudcam.models.sessions import open_session, save_optimised


@pytest.mark.parametrize("function", [open_session, save_optimised])
def test_creating_a_session_disables_telemetry_first(function, monkeypatch, tmp_path):
    calls, create_session = [], onnxruntime.InferenceSession

    def record_session(*arguments, **options):
        calls.append("session")
        return create_session(*arguments, **options)

    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: calls.append("disable"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", record_session)
    function((DATA / "mask_head.onnx").read_bytes(), CPU if function is open_session else tmp_path / "a.onnx")
    assert (calls[0], calls[-1]) == ("disable", "session")
