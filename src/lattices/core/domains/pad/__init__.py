"""The surfaces that agents are answered from, and the devices paired with them."""
