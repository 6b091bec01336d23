"""Seeded random scans and reduces on tensors, each beside the plain loop that defines it."""

import itertools
import math
import random
from typing import NamedTuple

import lanefold as lf
import torch


def compose(f, g):
    return f[0] * g[0], g[0] * f[1] + g[1]


def rotate(p, q):
    """A product of complex numbers, in which each field needs all the others."""
    return p[0] * q[0] - p[1] * q[1], p[0] * q[1] + p[1] * q[0]


def soft_average(left, right):
    """Online softmax: a running maximum, and two sums that are scaled by it."""
    peak = left[0] if left[0] >= right[0] else right[0]
    a, b = torch.exp(left[0] - peak), torch.exp(right[0] - peak)
    return peak, a * left[1] + b * right[1], a * left[2] + b * right[2]


def with_strength(strength):
    return lambda a, b: a + b + strength * a * b


class Operation(NamedTuple):
    given: object
    plain: object  # The same, on tensors of no dimensions.
    field_count: int = 1
    has_identity: bool = False
    is_commutative: bool = True


# Each takes a tensor that it may capture.
OPERATIONS = {
    "plus": lambda _: Operation(lf.plus, torch.add, has_identity=True),
    "multiplies": lambda _: Operation(lf.multiplies, torch.mul, has_identity=True),
    "maximum": lambda _: Operation(lf.maximum, torch.maximum),
    "log_add_exp": lambda _: Operation(lf.log_add_exp, torch.logaddexp),
    "compose_affine": lambda _: Operation(lf.compose_affine, compose, 2, is_commutative=False),
    "compose": lambda _: Operation(compose, compose, 2, is_commutative=False),
    "rotate": lambda _: Operation(rotate, rotate, 2),
    "soft_average": lambda _: Operation(soft_average, soft_average, 3),
    "captured": lambda strength: Operation(with_strength(strength), with_strength(strength)),
}
KINDS = ("inclusive_scan", "exclusive_scan", "reduce")
WAYS = ("flat", "axis", "offsets", "length", "ranges", "keys")


class FoldCase:
    """`call` and `loop` both take `inputs`, and give a flat tuple of results."""

    def __init__(self, seed, device="cpu", *, operation=None, kind=None, way=None):
        self._random = choose = random.Random(seed)
        self._generator, self._device = torch.Generator().manual_seed(seed), device
        self.operation = operation or choose.choice(list(OPERATIONS))
        self.kind, self.way = kind or choose.choice(KINDS), way or choose.choice(WAYS)
        rank = choose.randint(1, 3)
        self.shape = [choose.choice([1, 2, 3]) for _ in range(rank)]
        self.axis = choose.randrange(rank)
        self.shape[self.axis] = choose.choice([1, 4, 5])
        self.reverse = self.kind != "reduce" and choose.random() < 0.5
        self.has_total = self.kind != "reduce" and self.way != "keys" and choose.random() < 0.5
        self.segments, self.options = self._choose_segments()

        field_count = OPERATIONS[self.operation](None).field_count
        fields = [self._field(may_broadcast=place > 0) for place in range(field_count)]
        has_empty = any(not segment for segment in self.segments)
        needs_init = self.kind == "exclusive_scan" or (
            has_empty and (self.has_total or self.kind == "reduce")
        )
        self.has_init = needs_init or choose.random() < 0.5
        inits = [self._tensor(self._init_shape()) for _ in fields] if self.has_init else []
        self.inputs = (self._tensor(()), *fields, *inits)

    def __repr__(self):
        shapes = [tuple(tensor.shape) for tensor in self.inputs]
        flags = f"reverse={self.reverse}, total={self.has_total}"
        return (
            f"{self.kind} by {self.operation}, {self.way} {self.segments} on {self.axis}, {flags}, {shapes}"
        )

    def _tensor(self, shape):
        values = torch.randn(shape, dtype=torch.float64, generator=self._generator)
        return values.to(self._device).requires_grad_()

    def _field(self, may_broadcast):
        if may_broadcast and self._random.random() < 0.4:
            return self._tensor([self._random.choice([1, length]) for length in self.shape])
        if self._random.random() < 0.3:
            reversed_axes = list(range(len(self.shape)))[::-1]
            return self._tensor(self.shape[::-1]).detach().permute(reversed_axes).requires_grad_()
        return self._tensor(self.shape)

    def _choose_segments(self):
        """The positions in each, and the options that say so."""
        choose = self._random
        length = math.prod(self.shape) if self.way == "flat" else self.shape[self.axis]
        options = {} if self.way == "flat" else {"axis": self.axis - choose.choice([0, len(self.shape)])}
        borders = [0, length]
        if self.way == "length":
            options["length"] = choose.randint(1, 3)
            borders = [*range(0, length, options["length"]), length]
        elif self.way == "keys":
            borders = sorted({0, length, *choose.choices(range(length), k=2)})
        elif self.way in ("offsets", "ranges"):
            borders = sorted(choose.choices(range(length + 1), k=4))
        segments = [range(*pair) for pair in itertools.pairwise(borders)]
        if self.way == "ranges":
            choose.shuffle(segments)
            segments += [range(length)] if self.kind == "reduce" else []
            options["begins"] = self._indices([segment.start for segment in segments])
            options["ends"] = self._indices([segment.stop for segment in segments])
        elif self.way == "offsets":
            options["offsets"] = self._indices(borders)
        elif self.way == "keys":
            options["keys"] = self._indices(
                [key % 2 for key, segment in enumerate(segments) for _ in segment]
            )
        return segments, options

    def _indices(self, values):
        return torch.tensor(values, device=self._device)

    def _fold_shape(self):
        if self.way == "flat":
            return []
        folds = [] if self.way == "axis" else [len(self.segments)]
        return [*self.shape[: self.axis], *folds, *self.shape[self.axis + 1 :]]

    def _init_shape(self):
        if self.way == "keys" or self._random.random() < 0.3:
            return []
        return [self._random.choice([1, length, length]) for length in self._fold_shape()]

    def _parts(self, inputs):
        operation = OPERATIONS[self.operation](inputs[0])
        fields, inits = inputs[1 : 1 + operation.field_count], inputs[1 + operation.field_count :]
        return operation, fields, inits

    def call(self, *inputs):
        operation, fields, inits = self._parts(inputs)
        options = {**self.options, "op": operation.given, "items": _unwrapped(fields)}
        options.update({"init": _unwrapped(inits)} if inits else {})
        options.update({"reverse": True} if self.reverse else {})
        options.update({"total": True} if self.has_total else {})
        names = {"flat": "{}", "axis": "{}", "keys": "{}_by_key"}
        results = getattr(lf, names.get(self.way, "segmented_{}").format(self.kind))(**options)
        return _flattened(results[1] if (self.way, self.kind) == ("keys", "reduce") else results)

    def loop(self, *inputs):
        operation, fields, inits = self._parts(inputs)
        columns = [field.expand(self.shape) for field in fields]
        lines = [_as_lines(column, None if self.way == "flat" else self.axis) for column in columns]
        is_cut = self.way not in ("flat", "axis")
        starts = [init.expand(self._fold_shape()) for init in inits]
        starts = [_as_lines(start, self.axis) if is_cut else start.reshape(-1, 1) for start in starts]
        scans = [torch.zeros_like(line) for line in lines]
        totals = [line.new_zeros((len(line), len(self.segments))) for line in lines]

        for row, (number, segment) in itertools.product(range(len(lines[0])), enumerate(self.segments)):
            state = tuple(start[row, number] for start in starts)
            for position in segment[::-1] if self.reverse else segment:
                item, before = tuple(line[row, position] for line in lines), state
                state = _flattened(operation.plain(_unwrapped(state), _unwrapped(item))) if state else item
                for scan, value in zip(
                    scans, before if self.kind == "exclusive_scan" else state, strict=True
                ):
                    scan[row, position] = value
            for total, value in zip(totals, state, strict=False):
                total[row, number] = value

        if self.way == "flat":
            scans = [scan.reshape(-1) for scan in scans]
        else:
            scans = [_from_lines(scan, self.shape, self.axis) for scan in scans]
        shape = self._fold_shape()
        totals = [
            _from_lines(total, shape, self.axis) if is_cut else total.reshape(shape) for total in totals
        ]
        if self.kind == "reduce":
            return tuple(totals)
        return (*scans, *totals) if self.has_total else tuple(scans)


def _unwrapped(fields):
    return fields[0] if len(fields) == 1 else tuple(fields)


def _flattened(results):
    if not isinstance(results, tuple):
        return (results,)
    return tuple(leaf for member in results for leaf in _flattened(member))


def _as_lines(tensor, axis):
    return tensor.reshape(1, -1) if axis is None else tensor.movedim(axis, -1).reshape(-1, tensor.shape[axis])


def _from_lines(lines, shape, axis):
    return lines.reshape([*shape[:axis], *shape[axis + 1 :], shape[axis]]).movedim(-1, axis)


def derivatives(function, inputs, seed, order):
    """The results, and the gradients of that many orders of a random function of some of them."""
    generator, choose = torch.Generator().manual_seed(seed), random.Random(seed)
    found = outputs = list(_flattened(function(*inputs)))
    for _ in range(order):
        used = choose.sample(outputs, choose.randint(1, len(outputs)))
        weights = [torch.randn(each.shape, dtype=each.dtype, generator=generator) for each in used]
        terms = (each * weight.to(each.device) for each, weight in zip(used, weights, strict=True))
        loss = sum(torch.sin(term.real).sum() for term in terms) + sum(0 * each.real.sum() for each in inputs)
        outputs = torch.autograd.grad(loss, inputs, create_graph=True)
        found = [*found, *outputs]
    return found


def assert_same_derivatives(function, reference, inputs, seed=0, order=2):
    actual, expected = (derivatives(each, inputs, seed, order) for each in (function, reference))
    torch.testing.assert_close(actual, expected)
