"""Train a room recogniser on the user's own photos."""
