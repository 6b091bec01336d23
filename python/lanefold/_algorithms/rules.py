"""Imports the rules by which frameworks differentiate, batch and compile the algorithms."""

from lanefold._algorithms import (
    batching,
    everyday_gradients,
    fold_gradients,
    group_gradients,
    merge_gradients,
    moments_gradient,
    recurrence_gradient,
    result_shapes,
    selection_gradients,
    sort_gradients,
    transform_gradients,
)

__all__ = [
    "batching",
    "everyday_gradients",
    "fold_gradients",
    "group_gradients",
    "merge_gradients",
    "moments_gradient",
    "recurrence_gradient",
    "result_shapes",
    "selection_gradients",
    "sort_gradients",
    "transform_gradients",
]
