import math

import numpy as np
import pytest

from shroudcam.filters.gestures import puppet
from shroudcam.filters.gestures.calibration import calibrate
from shroudcam.filters.gestures.matcher import THRESHOLD, ArmHistory, Matcher
from shroudcam.filters.gestures.matching import dp_score, ending_scores
from shroudcam.filters.gestures.references import STEPS, raises_in
from shroudcam.filters.gestures.rehearsal import PHOTO, performances
from shroudcam.filters.gestures.series import RATE_HZ, WRIST_HEIGHT, low_passed, measured, series_of
from shroudcam.filters.gestures.threshold import equal_error_threshold, error_rates

# The paper's Table 4: a row for each person, a column for each reference.
TABLE_4_PHOTOS = [
    [8.10, 7.89, 5.69, 8.27, 3.40],
    [4.60, 6.68, 3.84, 4.04, 5.91],
    [0.93, 2.84, 5.17, 2.96, 3.28],
    [8.44, 9.49, 2.07, 3.33, 3.22],
    [1.14, 2.30, 5.74, 2.81, 2.91],
    [5.61, 6.00, 1.42, 1.93, 3.65],
    [21.10, 28.43, 7.01, 17.08, 10.18],
    [13.59, 13.74, 10.18, 13.51, 3.14],
]
TABLE_4_BROWSING = [
    [35.44, 43.55, 15.57, 32.08, 22.06],
    [24.26, 33.34, 10.02, 22.68, 12.71],
    [14.62, 19.47, 11.26, 17.28, 6.67],
]
STILL = [(0.0, puppet.HANGING), (8.0, puppet.HANGING)]


def moving_to(place):
    return [(0.0, puppet.HANGING), (4.0, puppet.HANGING), (5.0, place), (8.0, place)]


def matched_at(samples):
    history, matcher, times_s = ArmHistory(), Matcher(), []
    for arms in samples:
        history.add(arms)
        if history.matches(matcher):
            times_s.append(arms.time_s)
    return times_s


def by_the_book(series, reference):
    total = np.full((len(series) + 1, len(reference) + 1), math.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(len(series), len(reference)):
        distance = np.abs(series[i] - reference[j]).sum()
        steps = (total[i, j + 1] + distance, total[i, j] + 2 * distance, total[i + 1, j] + distance)
        total[i + 1, j + 1] = min(steps)
    return total[-1, -1] / (len(series) + len(reference))


def test_table_4_gives_the_papers_accuracies():
    rates = error_rates(np.ravel(TABLE_4_PHOTOS), np.ravel(TABLE_4_BROWSING), 15.9)
    assert (1 - rates.false_rejection, 1 - rates.false_acceptance) == pytest.approx((0.925, 0.60))
    by_reference = [
        error_rates(column, [99], 15.9).false_rejection for column in np.transpose(TABLE_4_PHOTOS)
    ]
    assert by_reference == [0.125, 0.125, 0, 0.125, 0]


def test_the_threshold_lies_where_the_error_rates_meet():
    photos, others = [1, 2, 3, 7], [5, 8, 9, math.inf]
    assert equal_error_threshold(photos, others) == 6
    assert error_rates(photos, others, 6) == (0.25, 0.25)
    assert equal_error_threshold([1, 2], [10, 20]) == 6
    with pytest.raises(ValueError, match="both kinds"):
        equal_error_threshold([1, 2], [])


def test_steps_weigh_1_2_1():
    # 2·1 to start, then the diagonal 2·1, then 1·2 along the series.
    assert dp_score(np.array([[1.0], [5], [6]]), np.array([[0.0], [4]])) == pytest.approx(6 / 5)


@pytest.mark.parametrize("seed", range(10))
def test_matching_agrees_with_the_papers_recursion(seed):
    random = np.random.default_rng(seed)
    series, reference = random.random((random.integers(3, 12), 4)), random.random((6, 4))
    assert dp_score(series, reference) == pytest.approx(by_the_book(series, reference), rel=1e-5)
    best = min(by_the_book(series[start:][::-1], reference[::-1]) for start in range(len(series) - 2))
    assert ending_scores(series[None], reference[None])[0, 0] == pytest.approx(best, rel=1e-5)


def test_lengths_and_angle():
    assert measured(np.array([[0.0, 0], [0, 3], [4, 3]])) == pytest.approx([3, 4, math.pi / 2, -3])
    assert np.isfinite(measured(np.zeros((3, 2)))).all()


def test_series_ignore_size_and_place():
    samples = puppet.Puppet(0.5).act(moving_to(puppet.HELD_UP), STILL)
    nearer = [one._replace(joints_px=one.joints_px * 3 + 40, torso_px=one.torso_px * 3) for one in samples]
    assert series_of(nearer) == pytest.approx(series_of(samples))


def test_gaps_are_bridged_and_a_hidden_arm_is_left_out():
    samples = puppet.Puppet().act(moving_to(puppet.HELD_UP), STILL)
    whole = series_of(samples, None)
    for index, arms in enumerate(samples):
        arms.joints_px[1] = np.nan
        if index == 45:
            arms.joints_px[0, 2] = np.nan
    bridged = series_of(samples, None)
    assert bridged[45, 0] == pytest.approx((whole[44, 0] + whole[46, 0]) / 2)
    assert np.isnan(bridged[:, 1]).all()
    assert Matcher().best_score(bridged) <= THRESHOLD
    assert Matcher().best_score(bridged * np.nan) == math.inf


@pytest.mark.parametrize("wave_hz", [0.2, 1.0, 2.0, 4.0])
def test_the_filter_has_butterworths_response_and_no_lag(wave_hz):
    wave = np.sin(math.tau * wave_hz * np.arange(200) / RATE_HZ)
    ratio = math.tan(math.pi * wave_hz / RATE_HZ) / math.tan(math.pi * 2.0 / RATE_HZ)
    assert low_passed(wave + 5, 2.0)[50:150] == pytest.approx(5 + wave[50:150] / (1 + ratio**4), abs=1e-6)


def test_the_papers_40_hz_is_refused():
    with pytest.raises(ValueError, match="under 5 Hz"):
        low_passed(np.zeros(9), 40)


@pytest.mark.parametrize("degrees", [0, 50, 100, 190, 280])
@pytest.mark.parametrize("order", [1, -1])
def test_a_stream_matches_a_raise_of_either_arm_from_any_side(degrees, order):
    figure = puppet.Puppet(math.radians(degrees), upper_arm=0.62, forearm=0.5)
    times_s = matched_at(figure.act(*(moving_to(puppet.HELD_UP), STILL)[::order]))
    assert 4.5 <= times_s[0] <= 5.5
    assert times_s[-1] < 8
    assert not matched_at(figure.act(*(moving_to(puppet.BROWSING), STILL)[::order])[35:65])


def test_no_motion_is_invented_across_a_long_gap():
    samples = puppet.Puppet().act(moving_to(puppet.HELD_UP), STILL)
    assert not matched_at(samples[:40] + samples[52:])


def test_noisy_synthetic_people():
    matcher = Matcher()
    photos, browsing = (
        [matcher.best_score(series_of(arms)) for arms in performances(act, 30, seed=7)]
        for act in (PHOTO, "browsing")
    )
    assert max(error_rates(photos, browsing, THRESHOLD)) <= 0.1


def test_a_reference_is_the_rising_arm_without_the_wait():
    [reference] = raises_in(series_of(puppet.Puppet().act(STILL, moving_to(puppet.AT_EYE))))
    assert len(reference) == STEPS
    assert reference[[0, -1], WRIST_HEIGHT] == pytest.approx([-1.05, 0.2], abs=0.05)


def test_calibration_makes_room_for_a_phone_held_overhead():
    def recordings(place):
        return [series_of(puppet.Puppet(turn).act(moving_to(place), STILL)[30:65]) for turn in (0, 0.2, 0.4)]

    overhead = recordings((0.1, 0.9, 0.4))
    assert all(Matcher().score(series) > THRESHOLD for series in overhead)
    result = calibrate(overhead, recordings(puppet.BROWSING))
    assert max(result.rates) <= 0.1
