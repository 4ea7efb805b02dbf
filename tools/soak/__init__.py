"""Each module is an area with `run(rounds, chance)`, called in a sandbox. It fails by raising."""
