"""What the user teaches: things to hide, rooms, and which beacon means which room.

`teacher` makes `lessons`, which the `library` keeps. In a check, `finder` looks for the things and `locator`
for the rooms. A thing's name is a tick like any other, and a room's name a key of `Rules.by_room`.
"""
