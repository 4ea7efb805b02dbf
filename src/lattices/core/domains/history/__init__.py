"""Receipts of workspace changes, and undoing them."""
