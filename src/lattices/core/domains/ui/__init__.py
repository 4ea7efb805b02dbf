"""The tray, the settings window, and starting them at login."""
