"""The socket server that the daemon and every helper run."""
