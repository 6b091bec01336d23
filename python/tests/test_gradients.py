"""The gradients of transforms, iterators, captured tensors, selections and sorts, through PyTorch."""

import math

import lanefold as lf
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from fold_cases import assert_same_derivatives  # noqa: E402
from torch.autograd import gradcheck, gradgradcheck  # noqa: E402


def test_a_transform_broadcasts_and_gives_tuples(normal):
    def op(value, scale, shift):
        return torch.sin(value) * scale + shift, torch.tanh(scale * value)

    def call(value, scale):
        return lf.transform(value, scale, 2.0, op=op)

    inputs = (normal(2, 1, 3), normal(4, 1))
    assert_same_derivatives(call, lambda value, scale: op(value, scale, 2.0), inputs)
    assert gradcheck(call, inputs)
    assert gradgradcheck(call, inputs)


def test_built_ins_and_an_input_that_is_given_twice(normal):
    def call(x, y):
        return lf.transform(x, x, op=lf.multiplies), lf.transform(3, y, op=lf.divides)

    assert_same_derivatives(call, lambda x, y: (x * x, 3 / y), (normal(3), normal(3)), order=1)


def test_real_and_complex_numbers_mix(normal):
    def op(real, number):
        return real * number.conj() / (number + 3)

    inputs = (normal(3), normal(3, dtype=torch.complex128))
    assert_same_derivatives(lambda *given: lf.transform(*given, op=op), op, inputs, order=1)


def test_a_branch_that_is_not_taken_adds_no_nan(variable):
    items = variable([-1.0, 0.0, 4.0])
    lf.transform(items, op=lambda x: math.sqrt(x) if x > 0 else x).sum().backward()
    assert items.grad.tolist() == [1, 1, 0.25]


def copied(items, **options):
    return lf.transform(items, op=lf.identity, **options)


ITERATORS = {
    "reverse": (lambda x, _: lf.ReverseIterator(x), lambda x, _: x.flatten().flip(0)),
    "strided": (lambda x, _: lf.StridedIterator(x, 4), lambda x, _: x.flatten()[::4]),
    "take": (lambda x, _: lf.TakeIterator(lf.ReverseIterator(x), 4), lambda x, _: x.flatten().flip(0)[:4]),
    "permutation": (lf.PermutationIterator, torch.take),
    "transform of a zip": (
        lambda x, _: lf.TransformIterator(lf.ZipIterator(x, x[0], lf.CountingIterator(0)), math.prod),
        lambda x, _: x * x[0] * torch.arange(6, device=x.device).reshape(2, 3),
    ),
    "shortest part": (
        lambda x, _: lf.TransformIterator(lf.ZipIterator(x.flatten(), x[1]), math.prod),
        lambda x, _: x[0] * x[1],
    ),
}


@pytest.mark.parametrize(("iterator", "plain"), ITERATORS.values(), ids=ITERATORS)
def test_iterators_as_inputs(normal, place, iterator, plain):
    indices = torch.tensor([5, 0, 5, 2], device=place)

    def call(items):
        return lf.reduce(iterator(items, indices))

    assert_same_derivatives(call, lambda items: plain(items, indices).sum(), (normal(2, 3),), order=1)
    # A sum hides where each item went.
    weights = normal(*copied(iterator(normal(2, 3).detach(), indices)).shape)
    items = normal(2, 3)
    found, expected = (
        torch.autograd.grad(each, items, weights.reshape(each.shape))
        for each in (copied(iterator(items, indices)), plain(items, indices))
    )
    torch.testing.assert_close(found, expected)


def test_a_count_takes_the_first_items_of_flat_inputs(normal):
    def call(x, y):
        return lf.transform(x, y, op=lf.multiplies, count=4), lf.inclusive_scan(x, count=5)

    def plain(x, y):
        return x.flatten()[:4] * y.flatten()[:4], x.flatten()[:5].cumsum(0)

    assert_same_derivatives(call, plain, (normal(2, 3), normal(3, 2)), order=1)


def test_captured_tensors(normal, place):
    channels = torch.tensor([2, 0, 2, 2], device=place)

    def call(items, scale, table):
        return lf.transform(items, channels, op=lambda x, c: x * table[c, 1] + table[0, 0] * scale)

    def plain(items, scale, table):
        return items * table[channels, 1] + table[0, 0] * scale

    assert_same_derivatives(call, plain, (normal(4), normal(), normal(3, 2)))


def test_a_captured_tensor_alone_needs_its_gradient(variable, place):
    items, weight = torch.ones(3, dtype=torch.float64, device=place), variable(2.0)

    def scale(x):
        return weight * x

    with torch.no_grad():
        for _ in range(3):  # The call would now be replayed.
            lf.transform(items, op=scale)
    lf.transform(items, op=scale).sum().backward()
    assert weight.grad == 3


def test_the_backward_pass_sees_what_the_op_captured_at_the_call(variable):
    items, results = variable([1.0]), []
    for factor in (2.0, 3.0):
        results.append(lf.transform(items, op=lambda x: factor * x))  # noqa: B023
    sum(results).backward()
    assert items.grad == 5


def test_what_has_no_derivative_names_its_line(variable):
    def twice_derived(x):
        return math.lgamma(x)

    items = variable([1.5])
    (first,) = torch.autograd.grad(lf.transform(items, op=twice_derived).sum(), items, create_graph=True)
    with pytest.raises(lf.TraceError, match=r"return math\.lgamma\(x\)"):
        first.sum().backward()


def test_gather_differences_and_moments(normal, place):
    indices = torch.tensor([[2, 0], [2, 2]], device=place)

    def call(x):
        return (
            lf.gather(x, indices, axis=1),
            lf.adjacent_difference(x[0]),
            lf.moments(x, axis=1, correction=1),
        )

    def plain(x):
        return x[:, indices], x[0].diff(prepend=x.new_zeros(1)), (x.mean(1), x.var(1))

    assert_same_derivatives(call, plain, (normal(2, 3),), order=1)


def test_selections(variable, place):
    flags = torch.tensor([1, 0, 0, 2, 0], device=place)

    def call(x):
        parts = lf.three_way_partition(x, is_first=lambda v: v > 2, is_second=lambda v: v > 0)
        return lf.select(x, flags), lf.partition(x, flags), parts, lf.unique(x), lf.unique_by_key(flags, x)[1]

    def plain(x):
        return (
            x[[0, 3]],
            (x[[0, 3]], x[[1, 2, 4]]),
            (x[[3, 4]], x[[0]], x[[1, 2]]),
            x[[0, 1, 3]],
            x[[0, 1, 3, 4]],
        )

    for seed in range(4):
        assert_same_derivatives(call, plain, (variable([1.0, -1.0, -1.0, 3.0, 3.0]),), seed)


def test_selected_rows_and_counts(normal, place):
    flags, none = torch.tensor([True, False, True], device=place), torch.zeros(3, device=place)

    def call(x):
        whole, count = lf.select(x[0], flags, out_count=True)
        assert count == 2
        first_rows = lf.unique_by_key(torch.tensor([4, 4, 2], device=place), x, axis=1)[1]
        return lf.select(x, flags, axis=1), first_rows, whole, lf.select(x[0], none)

    def plain(x):
        return x[:, flags], x[:, flags], torch.cat([x[0, flags], x.new_zeros(1)]), x[0, :0]

    for seed in range(3):
        assert_same_derivatives(call, plain, (normal(2, 3),), seed, order=1)


def test_sorts(normal, place):
    offsets = torch.tensor([1, 4, 6], device=place)

    def call(x, y):
        flat = x.flatten()
        return (
            lf.radix_sort(flat, descending=True),
            lf.merge_sort_by_key(x, y, axis=0),
            lf.segmented_sort(flat, offsets),
            lf.segmented_sort(flat, begins=offsets[:-1], ends=offsets[1:]),
            lf.sort(flat, overwrite_input=True),
        )

    def plain(x, y):
        flat, (keys, order) = x.flatten(), x.sort(0)
        segments = torch.cat([flat[:1], flat[1:4].sort()[0], flat[4:].sort()[0]])
        return flat.sort(descending=True)[0], (keys, y.gather(0, order)), segments, segments, flat.sort()[0]

    for seed in range(3):
        assert_same_derivatives(call, plain, (normal(3, 2), normal(3, 2)), seed)


def test_a_differentiated_sort_overwrites_nothing():
    x = torch.randn(20_000, requires_grad=True)
    before = x.detach().clone()
    for _ in range(3):  # The last call is a replay.
        assert torch.equal(lf.sort(x, overwrite_input=True, backend="simulator"), before.sort()[0])
    assert torch.equal(x, before)
    assert x._version == 0


def test_indices_of_tensors_that_require_gradients(variable):
    items = variable([2.0, 1.0, 3.0])
    assert (lf.arg_max(items), lf.arg_sort(items).tolist()) == (2, [1, 0, 2])
    assert lf.TransformIterator(items, np.sin).dtype == np.float64


def test_given_outputs_join_the_graph(normal):
    def call(x):
        out, total = torch.empty_like(x), x.new_empty(1)
        assert lf.inclusive_scan(x, out=out, total=total) is out
        in_place = x.clone()
        lf.transform(in_place, in_place, op=lf.multiplies, out=in_place)
        return out, total, in_place

    assert_same_derivatives(call, lambda x: (x.cumsum(0), x.sum()[None], x * x), (normal(3),), order=1)


REFUSED = {
    "must be a tensor": lambda x: lf.inclusive_scan(x, out=lf.ReverseIterator(x.detach())),
    "the result's shape": lambda x: lf.inclusive_scan(x, out=x.new_empty(5)),
    "the result's type": lambda x: lf.inclusive_scan(x, out=x.new_empty(3, dtype=torch.int64)),
    "select takes no `out`": lambda x: lf.select(x, x, out=torch.empty_like(x)),
    "scan takes no `out`": lambda x: lf.segmented_inclusive_scan(x, torch.tensor([0, 1]), out=x.detach()),
    "takes no `out_value`": lambda x: lf.arg_max(x, out_value=x.new_empty(1)),
    "`stream` cannot be given": lambda x: lf.inclusive_scan(x, stream=0),
    "requires gradients": lambda x: lf.plan(lf.inclusive_scan, x).compute(x, x.detach(), count=3),
}


@pytest.mark.parametrize(("message", "call"), REFUSED.items(), ids=REFUSED)
def test_what_would_drop_a_gradient_is_refused(normal, message, call):
    with pytest.raises(lf.Error, match=message):
        call(normal(3))


OTHER_TYPES = {
    "indices": lambda x: lf.top_k(x, 1, out_indices=x.new_empty(1, dtype=torch.uint8)),
    "moved integers": lambda x: lf.sort_by_key(x, x.long(), out=torch.empty_like(x, dtype=torch.int8)),
    "moved floats": lambda x: lf.sort(x, out=torch.empty_like(x, dtype=torch.float32)),
    "another range": lambda x: lf.inclusive_scan(x.half(), out=torch.empty_like(x, dtype=torch.bfloat16)),
    "a wider total": lambda x: lf.inclusive_scan(x.float(), total=x.new_empty(1)),
}


@pytest.mark.parametrize("call", OTHER_TYPES.values(), ids=OTHER_TYPES)
def test_no_copy_into_an_output_changes_the_result(normal, call):
    with pytest.raises(lf.InvalidError, match="the result's type"):
        call(normal(300).requires_grad_())


def test_a_computed_result_rounds_into_a_narrower_float(normal):
    x = normal(5).requires_grad_()
    out = lf.inclusive_scan(x, out=torch.empty_like(x, dtype=torch.float32))
    torch.testing.assert_close(out, x.cumsum(0).float())


@lf.struct
class Pair:
    first: np.float64
    second: np.float64


def capturing(pair):
    return lambda item: item * pair.first


AS_CONSTANTS = {
    "a struct as the init": lambda x, w: lf.reduce((x, x), init=Pair(w, 0.0)),
    "a captured struct": lambda x, w: lf.transform(x, op=capturing(Pair(w, 0.0))),
    "a constant": lambda x, w: lf.transform(x, lf.ConstantIterator(w), op=lf.plus),
    "a count's start": lambda x, w: lf.transform(x, lf.CountingIterator(w), op=lf.plus),
}


@pytest.mark.parametrize("call", AS_CONSTANTS.values(), ids=AS_CONSTANTS)
def test_a_tensor_that_needs_its_gradient_is_never_read_as_a_number(normal, call):
    for items in (normal(3), normal(3).detach()):
        with pytest.raises(lf.UnsupportedError, match="cannot be a constant"):
            call(items, normal())


def test_a_lazy_conjugate_serves_with_and_without_gradients(normal):
    items = normal(3, dtype=torch.complex128)
    for given in (items, items.detach()):
        torch.testing.assert_close(lf.reduce(given.conj()), given.sum().conj())
