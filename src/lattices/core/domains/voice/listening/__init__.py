"""The person speaks: the microphone and the recogniser in the Voice helper, and what is done about it in the daemon."""
