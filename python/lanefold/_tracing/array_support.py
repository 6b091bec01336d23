"""The C++ of small arrays. A matrix lies row by row."""

from __future__ import annotations

# Each one comes after those that it uses.
ARRAY_FUNCTIONS = {
    "py_array": """
template <class T, int Size> struct py_array { T at[Size]; };""",
    "py_filled": """
template <class T, int Size> py_array<T, Size> py_filled(T value) {
  py_array<T, Size> filled;
  for (int i = 0; i < Size; ++i) filled.at[i] = value;
  return filled;
}""",
    "py_each": """
template <class T, int Size, class Op>
py_array<T, Size> py_each(py_array<T, Size> a, const py_array<T, Size>& b, Op op) {
  for (int i = 0; i < Size; ++i) a.at[i] = op(a.at[i], b.at[i]);
  return a;
}""",
    "py_matmul": """
template <int Rows, int Inner, int Columns, class T>
py_array<T, Rows * Columns> py_matmul(const py_array<T, Rows * Inner>& a,
                                      const py_array<T, Inner * Columns>& b) {
  py_array<T, Rows * Columns> product;
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < Columns; ++j) {
      T sum = a.at[i * Inner] * b.at[j];
      for (int k = 1; k < Inner; ++k) sum = sum + a.at[i * Inner + k] * b.at[k * Columns + j];
      product.at[i * Columns + j] = sum;
    }
  }
  return product;
}""",
    "py_swap_rows_if": """
template <int Width, class T> void py_swap_rows_if(bool swaps, T* a, T* b) {
  for (int j = 0; j < Width; ++j) {
    const T first = a[j];
    a[j] = swaps ? b[j] : first;
    b[j] = swaps ? first : b[j];
  }
}""",
    "py_solve": """
template <class T, int Size> struct py_solved {
  py_array<T, Size> solution;
  bool is_singular;
};
template <class T, int Rows, int Columns>
py_solved<T, Rows * Columns> py_solve(py_array<T, Rows * Rows> a, py_array<T, Rows * Columns> b) {
  bool is_singular = false;
  for (int k = 0; k < Rows; ++k) {
    // Rows are swapped one by one, since an index that depends on the data would keep them out of registers.
    for (int i = k + 1; i < Rows; ++i) {
      const bool is_larger = ::fabs(a.at[i * Rows + k]) > ::fabs(a.at[k * Rows + k]);
      py_swap_rows_if<Rows>(is_larger, a.at + i * Rows, a.at + k * Rows);
      py_swap_rows_if<Columns>(is_larger, b.at + i * Columns, b.at + k * Columns);
    }
    is_singular |= a.at[k * Rows + k] == 0;
    for (int i = k + 1; i < Rows; ++i) {
      const T factor = a.at[i * Rows + k] / a.at[k * Rows + k];
      for (int j = k + 1; j < Rows; ++j) a.at[i * Rows + j] -= factor * a.at[k * Rows + j];
      for (int j = 0; j < Columns; ++j) b.at[i * Columns + j] -= factor * b.at[k * Columns + j];
    }
  }
  for (int k = Rows - 1; k >= 0; --k) {
    for (int j = 0; j < Columns; ++j) {
      T rest = b.at[k * Columns + j];
      for (int i = k + 1; i < Rows; ++i) rest -= a.at[k * Rows + i] * b.at[i * Columns + j];
      b.at[k * Columns + j] = rest / a.at[k * Rows + k];
    }
  }
  return {b, is_singular};
}""",
}
