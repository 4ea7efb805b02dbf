"""The pad in hardware, sound and light: its formats, its rules, and the process that holds the MIDI ports."""
