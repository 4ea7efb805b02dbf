"""The browser: the agents' own over DevTools, and the person's through accessibility."""
