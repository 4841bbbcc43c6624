"""Where the built-in models are published, for the stand-in that plays their hosts."""

from tasklib.core.settings import Settings


def address_of(entry):
    """That of its default variant at its first mirror."""
    return entry._variants[0].sources(Settings())[0].address(Settings())


def on_the_hub(entry):
    """That address as a route of the stand-in."""
    return address_of(entry).removeprefix("https://")
