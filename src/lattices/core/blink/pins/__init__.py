"""Notes in small windows that stay."""
