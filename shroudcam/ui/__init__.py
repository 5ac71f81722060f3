"""The window and the tray icon."""
