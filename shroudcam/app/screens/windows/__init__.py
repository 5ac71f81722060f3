"""Which windows are on this computer's screens, in whichever way the system offers."""
