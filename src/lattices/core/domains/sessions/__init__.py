"""Project sessions on tmux."""
