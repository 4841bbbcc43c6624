"""The public objects, and all that the bridge may use."""
