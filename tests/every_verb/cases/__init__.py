"""One module for each area: a `World`, with a method for each of its verbs."""
