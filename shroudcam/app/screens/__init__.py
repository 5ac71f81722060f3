"""Hide screens by what they show, or by the ScreenTag on them.

The camera's side is `judge`, which asks `content` and `vouching`. The screen's side is `tagger`, which
compares `windows` with the `watchlist`. They share only `payload`, `symbol` and the `key`.
"""
