"""Tell from the movement of someone's arms that they are raising a camera."""
