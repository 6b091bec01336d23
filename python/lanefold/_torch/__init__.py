"""PyTorch: its tensors, and calls as its operators. Only a program that uses it imports this."""
