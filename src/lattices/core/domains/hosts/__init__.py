"""Other machines: reaching them, calling several at once, and bringing back their files and agents."""
