"""What Wayland backends share: the wire protocol, and capture, input and the clipboard over it."""
