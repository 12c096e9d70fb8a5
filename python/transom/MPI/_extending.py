"""How the package adds methods to the generated classes, whose stubs then list them too."""

from collections.abc import Callable

_NOT_MEMBERS = ("__annotations__", "__dict__", "__doc__", "__module__", "__weakref__")


def extends(*targets: type) -> Callable[[type], type]:
    """Copies a class's members to the targets. It derives from one only to give ``self`` a type."""

    def copy(extension: type) -> type:
        for name, member in vars(extension).items():
            for target in targets if name not in _NOT_MEMBERS else ():
                setattr(target, name, member)
        return extension

    return copy
