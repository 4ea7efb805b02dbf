"""Policy for coding agents: who they are, what they ask, and what a surface shows. No I/O and no clock."""
