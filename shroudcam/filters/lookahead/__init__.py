"""Filter a recording, where the future is known: survey it once, then trace and paint."""
