"""`lattices setup` and `lattices uninstall`: our parts of other programs' files, put in and taken out."""
