"""Other machines, over a real sshd in network namespaces."""
