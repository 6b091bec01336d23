"""Calls beside another thread's capture of a graph. test_streams.py runs this."""

import gc
from concurrent.futures import ThreadPoolExecutor

import cupy
import lanefold as lf
import torch


def check_beside_a_capture(keys):
    def sort_and_count():
        with torch.cuda.stream(stream), cupy.cuda.Stream(non_blocking=True):
            ordered = lf.radix_sort(keys)
            return lf.unique(ordered, stream=side), lf.histogram(ordered, [0, 2, 3])

    stream, side, counter = torch.cuda.Stream(), torch.cuda.Stream(), torch.zeros(1, device="cuda")
    graph = torch.cuda.CUDAGraph()
    gc.collect()  # Collecting an earlier graph during the capture would spoil it.
    torch.cuda.synchronize()
    cupy.get_default_memory_pool().free_all_blocks()
    with ThreadPoolExecutor(1) as other_thread, torch.cuda.graph(graph):
        counter += 1
        distinct, counts = other_thread.submit(sort_and_count).result()
    graph.replay()
    torch.cuda.synchronize()
    assert (counter.tolist(), distinct.tolist(), counts.tolist()) == ([1], [0, 1, 2], [2 << 20, 1 << 20])


if __name__ == "__main__":
    tensor = torch.arange(3 << 20, device="cuda") % 3
    check_beside_a_capture(tensor)
    check_beside_a_capture(cupy.asarray(tensor))
