"""Notice when someone other than the presenter takes a photo."""
