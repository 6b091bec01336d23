"""The cases of python_tensors.py, and how they are measured."""
