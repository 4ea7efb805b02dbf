"""Hidden desktops: a virtual X server with a cookie, a window manager, a session bus and a tmux socket."""
