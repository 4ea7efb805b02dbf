"""The agents' browser: Chromium, driven over its DevTools pipe from Action."""
