"""The functions that users call, with a file for each family."""
