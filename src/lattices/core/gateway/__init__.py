"""The gateway process, which carries paired clients' messages between TLS and the daemon, and its client."""
