"""The specialist settings, which stay out of the main window."""
