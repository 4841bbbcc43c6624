"""Measurements against other libraries. They are never assertions."""
