"""The contenders of python_gradients.py, and how they are measured."""
