"""The models that ship with skfer. `scripts/build_starter_model.py` makes their weights."""
