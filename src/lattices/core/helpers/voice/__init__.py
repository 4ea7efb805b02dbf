"""The Voice helper: the speech queue, the speaker and the speech models."""
