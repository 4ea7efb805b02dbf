"""Computer use: observing and operating apps, on a desk that is shared with the person."""
