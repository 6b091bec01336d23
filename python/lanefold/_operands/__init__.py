"""What a call takes besides arrays: iterators, ops and plain values."""
