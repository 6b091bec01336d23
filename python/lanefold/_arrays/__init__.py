"""The arrays of each framework: their memory, shapes, streams and overlap."""
