"""Real desktops and real clients for the tests. Nothing here uses the code under test to look at a desktop."""
