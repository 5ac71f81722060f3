from shroudcam.filters.buffers import InstanceBuffer, RoomBuffer


def test_any_room_is_a_candidate_until_there_are_three_looks():
    rooms = RoomBuffer()
    for time_s in (0, 5):
        rooms.add({"office": 1.0, "bathroom": 0.0}, time_s)
        assert (rooms.candidates, rooms.wants_look(time_s)) == (None, True)
    rooms.add({"office": 1.0, "bathroom": 0.0}, 10)
    assert (rooms.candidates, rooms.wants_look(10)) == ({"office"}, False)


def test_the_room_is_the_mean_of_the_last_half_second():
    rooms = RoomBuffer()
    for index in range(20):
        is_office = index < 18
        rooms.add({"office": float(is_office), "kitchen": float(not is_office)}, index / 8)
    assert rooms.best == ("office", 0.6)
    assert rooms.candidates == {"office", "kitchen"}


def test_a_class_is_remembered_for_three_seconds_or_three_checks_whichever_is_longer():
    def remembered(interval_s):
        buffer, checks = InstanceBuffer(), 0
        buffer.start_check(0)
        buffer.saw_clearly("cup")
        while buffer.remembers("cup"):
            checks += 1
            buffer.start_check(checks * interval_s)
        return checks - 1

    assert (remembered(0.5), remembered(10)) == (6, 3)
    assert not InstanceBuffer().remembers("cup")
