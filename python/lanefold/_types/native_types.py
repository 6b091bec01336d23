"""NumPy's dtypes as the types of the C ABI."""

from collections.abc import Iterator
from contextlib import contextmanager

from lanefold import _native
from lanefold._errors import InvalidError, UnsupportedError
from lanefold._runtime.description import Pointers
from lanefold._types.dtypes import INT64, DType, alignment_of, scalar_number
from lanefold._types.field_names import source_names
from lanefold._types.names import in_python_terms
from lanefold._types.times import is_time


class NativeTypes:
    """The types of one builder. `type_names` are the names by which source knows structs."""

    def __init__(self, builder: _native.Builder, type_names: dict[DType, str]) -> None:
        self._native = builder
        self._type_names = type_names
        self._structs: dict[tuple[DType, Pointers], int] = {}
        self._named: dict[str, DType] = {}

    @contextmanager
    def naming_as_in_python(self) -> Iterator[None]:
        """For the library's refusals. A compiler's log stays as it is, since it is about source."""
        try:
            yield
        except (InvalidError, UnsupportedError) as refusal:
            refusal.args = (in_python_terms(str(refusal), self._named),)
            raise

    def handle_of(self, dtype: DType, pointers: Pointers = ()) -> int:
        if dtype.subdtype is not None:
            element = self.handle_of(dtype.base)
            for length in reversed(dtype.shape):
                element = self._native.type_array(element, length)
            return element
        if dtype.names is None and not (is_time(dtype) and dtype.isnative):
            return self._native.type_scalar(scalar_number(dtype))
        if (dtype, pointers) not in self._structs:
            self._structs[dtype, pointers] = self._struct(dtype, dict(pointers))
        return self._structs[dtype, pointers]

    def _struct(self, dtype: DType, pointees: dict[str, DType]) -> int:
        # The built-ins would do arithmetic on a plain field, and so would take NaT for a number.
        fields = [("ticks", self._native.type_array(self.handle_of(INT64), 1), 0)] if is_time(dtype) else []
        for position, (name, (held, offset, *_)) in enumerate((dtype.fields or {}).items()):
            if name in pointees:
                member = self._native.type_pointer(self.handle_of(pointees[name]))
            else:
                member = self.handle_of(held)
            fields.append((source_names(dtype)[position], member, offset))
        name = self._type_names.get(dtype, f"record_{len(self._structs)}")
        self._named[name] = dtype
        return self._native.type_struct(name, dtype.itemsize, alignment_of(dtype), fields)
