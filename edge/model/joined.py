"""Lets a row take its fields from several groups. On its own, msgspec allows one base with fields."""

import annotationlib
from typing import Any

import msgspec


class Joined(msgspec.StructMeta):
    """A metaclass for rows. A row inherits from its first base, and gets copies of the other bases' fields
    after its own.

    A copied field is left out of a payload only if its own group would leave it out.
    """

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> Any:
        annotate = annotationlib.get_annotate_from_class_namespace(namespace)
        types = annotate(annotationlib.Format.VALUE) if annotate else {}
        defaults = {field: _always_written(namespace[field]) for field in types if field in namespace}
        for group in bases[1:]:
            assert issubclass(group, msgspec.Struct)
            for field in msgspec.structs.fields(group):
                types[field.name] = field.type
                omits = group.__struct_config__.omit_defaults
                defaults[field.name] = field.default if omits else _always_written(field.default)
        namespace |= defaults | {"__annotations__": types}
        return super().__new__(cls, name, bases[:1], namespace, omit_defaults=True, **options)


def _always_written(default: object) -> object:
    """Return a default whose field is written even when it is None.

    msgspec leaves out a value that equals a plain default, but not one that a default factory would make.
    """
    return msgspec.field(default_factory=lambda: None) if default is None else default
