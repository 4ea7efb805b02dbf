"""The process that holds the MIDI ports, and what it and the daemon say to each other."""
