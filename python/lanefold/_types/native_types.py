"""NumPy's dtypes as the types of the C ABI."""

from lanefold import _native
from lanefold._runtime.description import Pointers
from lanefold._types.dtypes import DType, alignment_of, scalar_number
from lanefold._types.field_names import source_names


class NativeTypes:
    """The types of one builder. `type_names` are the names by which source knows structs."""

    def __init__(self, builder: _native.Builder, type_names: dict[DType, str]) -> None:
        self._native = builder
        self._type_names = type_names
        self._structs: dict[tuple[DType, Pointers], int] = {}

    def handle_of(self, dtype: DType, pointers: Pointers = ()) -> int:
        if dtype.subdtype is not None:
            element = self.handle_of(dtype.base)
            for length in reversed(dtype.shape):
                element = self._native.type_array(element, length)
            return element
        if dtype.names is None:
            return self._native.type_scalar(scalar_number(dtype))
        if (dtype, pointers) not in self._structs:
            self._structs[dtype, pointers] = self._struct(dtype, dict(pointers))
        return self._structs[dtype, pointers]

    def _struct(self, dtype: DType, pointees: dict[str, DType]) -> int:
        fields = []
        for position, (name, (held, offset, *_)) in enumerate((dtype.fields or {}).items()):
            if name in pointees:
                member = self._native.type_pointer(self.handle_of(pointees[name]))
            else:
                member = self.handle_of(held)
            fields.append((source_names(dtype)[position], member, offset))
        name = self._type_names.get(dtype, f"record_{len(self._structs)}")
        return self._native.type_struct(name, dtype.itemsize, alignment_of(dtype), fields)
