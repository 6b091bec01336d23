"""The gradients of scans, reduces and the linear recurrence, through PyTorch."""

import gc
import math
import os
import weakref

import lanefold as lf
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from fold_cases import KINDS, OPERATIONS, WAYS, FoldCase, assert_same_derivatives, compose  # noqa: E402
from torch.autograd import gradcheck, gradgradcheck  # noqa: E402

# Each case takes several compiles. These cover every op, kind and way of cutting, but not each pair.
COVERING = [
    {"operation": operation, "kind": KINDS[place % 3], "way": WAYS[(place + place // 6) % 6]}
    for place, operation in enumerate(OPERATIONS)
]
SEEDS = range(int(os.environ.get("LANEFOLD_TEST_GRADIENT_SEEDS", 0)))


@pytest.mark.parametrize(("seed", "chosen"), [*enumerate(COVERING), *((seed, {}) for seed in SEEDS)])
def test_a_random_fold_has_the_derivatives_of_its_loop(place, seed, chosen):
    case = FoldCase(seed, place, **chosen)
    print(case)
    # Second derivatives take most of the compiles, and their rules are the same on a GPU.
    order = 2 if place == "cpu" else 1
    assert_same_derivatives(case.call, case.loop, case.inputs, seed, order)
    assert gradcheck(case.call, case.inputs, fast_mode=True)
    assert order == 1 or gradgradcheck(case.call, case.inputs, fast_mode=True)


def gradient_of(function, *inputs):
    return [each.tolist() for each in torch.autograd.grad(function(*inputs).sum(), inputs)]


def test_a_product_through_zeros(variable):
    for values in ([2.0, 0.0, 3.0, 4.0], [2.0, 0.0, 3.0, 0.0]):
        items = variable(values)
        scanned = gradient_of(lambda x: lf.inclusive_scan(x, op=lf.multiplies), items)
        assert scanned == gradient_of(lambda x: x.cumprod(0), items)
    assert gradgradcheck(lambda x: lf.inclusive_scan(x, op=lf.multiplies), items)


def test_the_first_of_tied_items_gets_the_whole_gradient(variable):
    items = variable([1.0, 3.0, 3.0, 2.0, 3.0, 4.0, 4.0])
    for op in (lf.maximum, max, torch.maximum):
        assert gradient_of(lambda x, op=op: lf.inclusive_scan(x, op=op), items) == [[1, 4, 0, 0, 0, 2, 0]]
    long_run = variable([5.0] * 100_000)
    (gradient,) = torch.autograd.grad(lf.inclusive_scan(long_run, op=lf.maximum).sum(), long_run)
    assert (gradient[0], gradient[1:].abs().sum()) == (100_000, 0)


def test_masked_logits_have_gradients_of_zero(variable):
    logits = variable([-math.inf, -math.inf, 0.0, -math.inf, 0.0])
    assert gradient_of(lambda x: lf.inclusive_scan(x, op=lf.log_add_exp)[-1], logits) == [[0, 0, 0.5, 0, 0.5]]


def test_padding_outside_the_segments_gets_zero(variable, place):
    items, offsets = variable([math.nan, 2.0, 3.0, math.inf]), torch.tensor([1, 3], device=place)
    for op, expected in ((lf.multiplies, [0, 4, 2, 0]), (lf.plus, [0, 2, 1, 0])):
        assert gradient_of(lambda x, op=op: lf.segmented_inclusive_scan(x, offsets, op=op), items) == [
            expected
        ]


def test_empty_segments_and_lines_pass_the_gradient_to_their_inits(variable, place):
    offsets = torch.tensor([0, 0, 2, 2], device=place)
    items, inits = variable([2.0, 3.0]), variable([1.0, 5.0, 1.0])
    found = gradient_of(lambda x, h: lf.segmented_reduce(x, offsets, op=lf.multiplies, init=h), items, inits)
    assert found == [[15, 10], [1, 6, 1]]
    nothing = variable(np.zeros((3, 0)))
    assert gradient_of(lambda h: lf.reduce(nothing, axis=1, op=lf.multiplies, init=h), inits) == [[1, 1, 1]]


def test_several_axes_and_an_init_that_keeps_them(normal):
    def call(items, init):
        return lf.reduce(items, axis=(0, 2), keepdims=True, init=init)

    inputs = (normal(2, 3, 4), normal(1, 3, 1))
    assert_same_derivatives(call, lambda items, init: items.sum((0, 2), keepdim=True) + init, inputs)


def recurrence_by_loop(gates, inputs, state, reverse=False):
    """Along the first axis."""
    gates, inputs = torch.broadcast_tensors(gates, inputs)
    states = {}
    for step in range(len(inputs))[:: -1 if reverse else 1]:
        states[step] = state = gates[step] * state + inputs[step]
    return torch.stack([states[step] for step in sorted(states)]), state


@pytest.mark.parametrize(
    ("dtype", "gate_shape", "reverse"), [("float64", (5, 3), False), ("complex128", (3,), True)]
)
def test_the_linear_recurrence(normal, dtype, gate_shape, reverse):
    def call(gates, inputs, state):
        return lf.linear_recurrence(gates, inputs, axis=0, init=state, reverse=reverse, total=True)

    inputs = [normal(*shape, dtype=getattr(torch, dtype)) for shape in (gate_shape, (5, 3), (3,))]
    assert_same_derivatives(call, lambda *given: recurrence_by_loop(*given, reverse), inputs)
    assert gradcheck(call, inputs, fast_mode=True)


def test_packed_sequences(normal, place):
    borders = [0, 1, 1, 5]

    def call(gates, inputs, states):
        offsets = torch.tensor(borders, device=place)
        return lf.linear_recurrence(gates, inputs, axis=0, offsets=offsets, init=states, total=True)

    def by_loop(gates, inputs, states):
        first, last = (recurrence_by_loop(gates[s], inputs[s], states[i]) for i, s in cuts.items())
        return torch.cat([first[0], last[0]]), torch.stack([first[1], states[1], last[1]])

    cuts = {0: slice(0, 1), 2: slice(1, 5)}
    assert_same_derivatives(call, by_loop, (normal(5, 2), normal(5, 2), normal(3, 2)), order=1)


def test_chunks_that_share_one_state_have_the_gradient_of_the_whole(normal):
    def in_chunks(gates, inputs, start):
        state = start.clone()
        chunks = zip(gates.split(2), inputs.split(2), strict=True)
        return torch.cat(
            [lf.linear_recurrence(a, b, axis=0, init=state, total=state) for a, b in chunks]
        ), state

    assert_same_derivatives(in_chunks, recurrence_by_loop, (normal(4, 3), normal(4, 3), normal(3)), order=1)


@pytest.mark.parametrize(
    "recurrence",
    [
        lambda a, b: lf.linear_recurrence(a, b, axis=0),
        lambda a, b: lf.inclusive_scan((a, b), op=compose, axis=0)[1],
    ],
    ids=["built in", "by a function"],
)
def test_long_lines_of_bfloat16_accumulate_their_gradients_in_float32(place, recurrence):
    gates, inputs = (
        torch.ones(1000, 3, dtype=torch.bfloat16, device=place, requires_grad=True) for _ in "ab"
    )
    of_gates, of_inputs = torch.autograd.grad(recurrence(gates, inputs)[-1].sum(), (gates, inputs))
    assert torch.equal(of_inputs, torch.ones_like(inputs))
    torch.testing.assert_close(of_gates[:, 0], torch.arange(1000, device=place).to(torch.bfloat16))


def gradients_by_loop(gates, states, cotangents):
    """Along the first axis."""
    later, earlier = (torch.cat([each[1:], 0 * each[:1]]) for each in (gates, states.flip(0)))
    of_inputs = recurrence_by_loop(later, cotangents, 0, reverse=True)[0]
    return of_inputs * earlier.flip(0), of_inputs


@pytest.mark.parametrize("axis", [0, 1])
def test_lines_of_any_length_take_no_neighbour_from_another(backend, axis):
    """The lengths give lines to one warp, to tiles of their own, and to shared tiles. Gates are exact."""
    place, generator = "cuda" if backend == "cuda" else "cpu", torch.Generator().manual_seed(0)
    for length, lines, start in [(1, 8, 0), (5, 3, 0), (256, 4, 0), (264, 8, 1), (1031, 12, 0), (4096, 4, 0)]:
        shape = (2, length, lines) if axis == 0 else (2, lines, length)
        flat = torch.randint(-1, 2, (3, start + math.prod(shape)), generator=generator).float()
        flat[0][flat[0] == 0] = 1
        gates, inputs, cotangents = (each[start:].view(shape) for each in flat.to(place))
        wanted = (gates.requires_grad_(), inputs.requires_grad_())
        states = lf.linear_recurrence(*wanted, axis=axis + 1)
        found = torch.autograd.grad(states, wanted, cotangents)
        lined_up = [each.detach().cpu().movedim(axis + 1, 0) for each in (gates, states, cotangents, *found)]
        torch.testing.assert_close(lined_up[3:], list(gradients_by_loop(*lined_up[:3])), rtol=0, atol=0)


def test_a_backward_pass_takes_one_call_and_soon_no_rule(normal, monkeypatch):
    def by_function(gates, inputs, axis):
        return lf.inclusive_scan((gates, inputs), op=compose, axis=axis)[1]

    for recurrence in (lf.linear_recurrence, by_function):
        for step in range(5):
            gates, inputs, weights = normal(3, 5).T, normal(5, 3), normal(5, 3)
            with monkeypatch.context() as patch:
                if step >= 3:
                    patch.setattr("lanefold._staging.calls.PureCall.run_rule", None)
                found = torch.autograd.grad(recurrence(gates, inputs, axis=0), (gates, inputs), weights)
            states = recurrence_by_loop(gates, inputs, 0)[0]
            torch.testing.assert_close(found, torch.autograd.grad(states, (gates, inputs), weights))


def test_a_repeated_call_follows_what_changes(normal):
    """Each case comes often enough to be replayed, and must not get the replay of the one before."""

    def check(gates, inputs, wanted, cotangents=None):
        for _ in range(4):
            states, plain = (
                lf.linear_recurrence(gates, inputs, axis=0),
                recurrence_by_loop(gates, inputs, 0)[0],
            )
            weights = normal(*states.shape) if cotangents is None else cotangents
            found, expected = (torch.autograd.grad(each, wanted, weights) for each in (states, plain))
            torch.testing.assert_close(found, expected)

    gates, inputs, row = normal(5, 3), normal(5, 3), normal(3)
    check(gates, inputs, (gates, inputs), cotangents=gates)
    check(gates, inputs, (gates, inputs))
    check(gates.detach(), inputs, inputs)
    check(gates, inputs.detach(), gates)
    check(row, inputs, (row, inputs))
    check(gates, gates, gates)
    with torch.no_grad():
        assert not lf.linear_recurrence(gates, inputs, axis=0).requires_grad


def test_only_the_inputs_and_the_results_are_saved(normal):
    gates, inputs, saved = normal(5, 3), normal(5, 3), []
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: saved.append(tensor.data_ptr()), id):
        lf.inclusive_scan(inputs, axis=0)
        assert not saved
        results = [lf.linear_recurrence(gates, inputs, axis=0)]
        assert saved == [gates.data_ptr(), results[0].data_ptr()]
        results += lf.inclusive_scan((gates, inputs), op=compose, axis=0)
    assert set(saved) == {tensor.data_ptr() for tensor in (gates, inputs, *results)}


@lf.struct
class Affine:
    gain: np.float64
    offset: np.float64


def test_structs(normal):
    def by_name(f, g):
        return Affine(f.gain * g.gain, g.gain * f.offset + g.offset)

    def call(gates, inputs):
        return lf.inclusive_scan(lf.ZipIterator(gates, inputs, record=Affine), op=by_name, init=Affine(1, 2))[
            1
        ]

    assert_same_derivatives(
        call, lambda a, b: recurrence_by_loop(a, b, 2.0)[0], (normal(4), normal(4)), order=1
    )


def test_an_integer_field_beside_the_floats(variable):
    def latest_reset(left, right):
        return right if right[0] else (left[0], left[1] + right[1])

    items = variable([1.0, 2.0, 3.0, 4.0])
    resets = torch.tensor([1, 0, 1, 0], device=items.device)
    assert gradient_of(lambda x: lf.inclusive_scan((resets, x), op=latest_reset)[1], items) == [[2, 1, 2, 1]]


def test_matrices_have_more_fields_than_one_zip(normal):
    def product(left, right):
        return tuple(
            [sum([left[3 * i + k] * right[3 * k + j] for k in range(3)]) for i in range(3) for j in range(3)]
        )

    def call(matrices):
        return torch.stack(lf.reduce(matrices.reshape(-1, 9).unbind(1), op=product)).reshape(3, 3)

    assert_same_derivatives(call, lambda m: torch.linalg.multi_dot(list(m)), (normal(4, 3, 3),), order=1)


def test_an_op_in_cpp_with_its_derivative(variable):
    product = lf.Op("[](double a, double b) { return a * b; }", result=np.float64)
    items = variable([2.0, 3.0, 4.0])
    with pytest.raises(lf.UnsupportedError, match="derivative"):
        lf.inclusive_scan(items, op=product).sum().backward()
    known = lf.Op(product.entry, result=np.float64, derivative=lambda a, b, g: (g * b, g * a))
    assert gradient_of(lambda x: lf.inclusive_scan(x, op=known), items) == [[16, 10, 6]]


def test_a_future_count_is_refused_in_the_backward_pass(variable, place):
    scanned = lf.inclusive_scan(variable([1.0, 2.0]), count=torch.tensor([1], device=place))
    with pytest.raises(lf.UnsupportedError, match="future count"):
        scanned.sum().backward()


@pytest.mark.parametrize("fold", [lf.inclusive_scan, lf.reduce])
def test_a_backward_pass_frees_its_tensors_without_the_collector(normal, fold):
    """The collector does not see a GPU's memory, and so would come too late."""

    def train(length):
        gates, inputs = normal(length, 3), normal(length, 3)
        fold((gates, inputs), op=compose, axis=0)[1].sum().backward()
        return [weakref.ref(each) for each in (gates, inputs, gates.grad)]

    train(5)
    gc.disable()
    try:
        for length in (5, 5, 6):
            assert all(each() is None for each in train(length))
    finally:
        gc.enable()
