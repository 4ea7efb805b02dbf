"""Each module or package is an area with `run(options, chance)`, called in a sandbox. It fails by raising."""
