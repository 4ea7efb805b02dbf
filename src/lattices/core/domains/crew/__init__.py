"""Starting agents, waiting for them, and bringing them back after a reboot."""
