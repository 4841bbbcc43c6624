"""What the script tag's Python has in place of a module that others import, but that no task uses.

Any name can be imported from it. Calling one raises an error, so that a task which needs it fails its first test.
"""

__all__ = ()


def __getattr__(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)

    def refuse(*_: object, **__: object) -> None:
        raise RuntimeError(f"{__name__}.{name} is left out of the script tag's Python.")

    stand_in = type(name, (), {"__new__": refuse})
    globals()[name] = stand_in
    return stand_in
