"""One file a model. `base.py` says what a model is, and `registry.py` lists those of the default method."""
