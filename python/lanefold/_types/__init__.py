"""Item types, as NumPy and the library know them."""
