"""The desktop port, and one package per backend that implements it."""
