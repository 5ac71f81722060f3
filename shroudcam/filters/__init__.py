"""What to hide and how. Arrays and timestamps in, arrays out."""
