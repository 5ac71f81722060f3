from shroudcam.ui.entry_list import EntryList, Listed


def test_the_selection_follows_its_entry_so_that_forget_never_hits_another(qtbot):
    qtbot.addWidget(entries := EntryList("Things"))

    def selected_among(*names):
        entries.fill(Listed(name, name.title(), "cube-outline") for name in names)
        return entries.selected_name

    assert selected_among("diploma", "safe") == "diploma"
    assert selected_among("badge", "diploma", "safe") == "diploma"
    assert selected_among("badge", "safe") == "safe"
    assert selected_among() == ""
