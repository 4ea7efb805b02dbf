"""Global hotkeys, bound to any verb."""
