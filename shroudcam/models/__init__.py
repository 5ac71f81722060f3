"""What is in the picture: each detector and recogniser, the store of their files, and the runtime."""
