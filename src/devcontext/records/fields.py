"""A small stand-in for dataclasses, whose import alone is a tenth of a hook's time."""

from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(kw_only_default=True)
class Fields:
    """A subclass annotates its fields and gives their defaults. Instances are built from keywords."""

    names: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _dicts: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        own = tuple(cls.__annotations__)
        cls.names += own
        cls._defaults = cls._defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}
        cls._dicts = tuple(name for name, default in cls._defaults.items() if isinstance(default, dict))

    def __init__(self, **values: Any) -> None:
        held: dict[str, Any] = self._defaults | {name: {} for name in self._dicts} | values
        self.__dict__ = held
        if len(held) != len(self.names):
            raise TypeError(f"{type(self).__name__} has a missing or unknown field: {held.keys() ^ self.names}")

    def replace(self, **changes: Any) -> Self:
        return type(self)(**(vars(self) | changes))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        stated = (f"{name}={value!r}" for name in self.names if (value := getattr(self, name)))
        return f"{type(self).__name__}({', '.join(stated)})"
