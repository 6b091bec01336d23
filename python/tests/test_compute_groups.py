"""Segments, selection and histograms in lanefold.compute, called as cuda.compute's users call them."""

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold.compute import OpKind

INIT = np.array([100], np.int64)


def run_in_two_phases(device, algorithm, *arguments):
    compiles = lf.compile_count()
    size = algorithm(None, *arguments)
    algorithm(device.array(np.full(size, 0xFF, np.uint8)), *arguments)
    assert lf.compile_count() == compiles


def test_segmented_reduce_of_shifted_offsets_is_one_by_offsets(device):
    d_in, offsets, d_out = device.array([2, 1, 5, 5]), device.array([0, 2, 2, 4]), device.array([0, 0, 0])
    starts, ends = offsets[:-1], offsets[1:]
    reducer = compute.make_segmented_reduce(d_in, d_out, starts, ends, OpKind.PLUS, INIT)
    run_in_two_phases(device, reducer, d_in, d_out, 2, starts, ends, INIT)
    assert device.numpy(d_out).tolist() == [103, 100, 0]

    compiles = lf.compile_count()
    lf.plan(lf.segmented_reduce, d_in, offsets, out=d_out, init=INIT)
    assert lf.compile_count() == compiles


def test_segmented_reduce_of_an_unbounded_input(backend):
    offsets, d_out = backend.array([0, 3, 10_000]), backend.array([0, 0])
    d_in = compute.CountingIterator(np.int64(1))
    compute.segmented_reduce(d_in, d_out, offsets[:-1], offsets[1:], OpKind.PLUS, INIT, 2)
    assert backend.numpy(d_out).tolist() == [106, 100 + sum(range(4, 10_001))]


def test_unique_by_key_and_its_object(device):
    keys, items = device.array([0, 2, 2, 9]), device.array([1.0, 2.0, 3.0, 4.0])
    outputs = (device.array([0, 0, 0]), device.array([0.0, 0.0, 0.0]), device.array([0], np.int32))
    unique = compute.make_unique_by_key(keys, items, *outputs, OpKind.EQUAL_TO)
    run_in_two_phases(device, unique, keys, items, *outputs, 3)
    assert [device.numpy(out).tolist() for out in outputs] == [[0, 2, 0], [1, 2, 0], [2]]
    compute.unique_by_key(keys, items, *outputs, OpKind.EQUAL_TO, 4)
    assert [device.numpy(out).tolist() for out in outputs] == [[0, 2, 9], [1, 2, 4], [3]]


def test_three_way_partition_and_its_object(device):
    d_in = device.array([6, 1, 3, 5])
    outputs = [device.array([0, 0]) for _ in range(4)]
    ops = (lambda v: v > 4, lambda v: v > 1)
    partition = compute.make_three_way_partition(d_in, *outputs, *ops)
    run_in_two_phases(device, partition, d_in, *outputs, 2)
    assert [device.numpy(out).tolist() for out in outputs] == [[6, 0], [0, 0], [1, 0], [1, 0]]
    compute.three_way_partition(d_in, *outputs, *ops, 4)
    assert [device.numpy(out).tolist() for out in outputs] == [[6, 5], [3, 0], [1, 0], [2, 1]]


def test_histogram_even_and_its_object(device):
    d_samples = device.array([2**60, 2**60 + 1, 2**60 + 3, 2**60 + 4])
    d_histogram = device.array([7, 7, 7], np.int32)
    arguments = (d_samples, d_histogram, np.int32([3]), np.int64([2**60]), np.int64([2**60 + 4]), 4)
    run_in_two_phases(device, compute.make_histogram_even(*arguments), *arguments)
    assert device.numpy(d_histogram).tolist() == [2, 1, 7]

    compute.histogram_even(d_samples, d_histogram, 4, np.int64(2**60), np.int64(2**60 + 3), 4)
    assert device.numpy(d_histogram).tolist() == [1, 1, 0]
    with pytest.raises(ValueError, match="two levels"):
        compute.histogram_even(d_samples, d_histogram, 1, 0, 1, 4)
