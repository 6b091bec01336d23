"""JAX: its arrays, and calls as its primitives. Only a program that uses it imports this."""
