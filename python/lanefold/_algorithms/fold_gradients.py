"""The gradients of the scans and reduces."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lanefold._algorithms.accumulators import default_init
from lanefold._algorithms.by_key import exclusive_scan_by_key, inclusive_scan_by_key, reduce_by_key
from lanefold._algorithms.folds import Fold, FoldKind
from lanefold._algorithms.last_member import scan_last_member
from lanefold._algorithms.scan import exclusive_scan, inclusive_scan, reduce
from lanefold._algorithms.segmented import (
    segmented_exclusive_scan,
    segmented_inclusive_scan,
    segmented_reduce,
)
from lanefold._algorithms.widening import widened
from lanefold._arrays.shapes import Shape
from lanefold._gradients.backward import Backward, add
from lanefold._gradients.columns import fields_of, item_type, leaf_types, type_of_tree, with_leaf_types
from lanefold._gradients.folds import FoldGradient
from lanefold._gradients.functions import as_function
from lanefold._gradients.inits import Init
from lanefold._gradients.iterators import Gradients, gradient_types, pull_input, pull_transform
from lanefold._gradients.lines import Lines
from lanefold._gradients.segments import cut, cut_at_runs, pull_kept, run_starts
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items, as_input
from lanefold._operands.ops import Op, Operator
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import Array, dtype_of, is_array
from lanefold._staging.rules import Algorithm, Residuals, gradient, residuals
from lanefold._staging.trees import Tree, leaves, mapped
from lanefold._types.dtypes import DType, DTypeLike, as_dtype, as_value, is_value


class Outcome(NamedTuple):
    """What a fold gave and what comes back, by field, in the shapes of its lines. None is unknown or zero."""

    types: Sequence[DType]
    results: Sequence[Array | None]
    cotangents: Gradients
    of_totals: Gradients

    @classmethod
    def of(cls, lines: Lines, kind: FoldKind, results: Tree, cotangents: Tree, total: object) -> "Outcome":
        of_totals: Tree = None
        if kind == "reduce":
            of_totals, cotangents = cotangents, None
        elif total:
            (results, _), (cotangents, of_totals) = results, cotangents
        fields = leaves(results)

        def each(change: Any, tree: Tree) -> list[Array | None]:
            given = [None] * len(fields) if tree is None else leaves(tree)
            return [None if field is None else change(field) for field in given]

        return cls(
            [widened(dtype_of(field)) for field in fields],
            each(lines.of_results, results if kind == "inclusive_scan" else None),
            each(lines.of_results, cotangents),
            each(lines.of_folds, of_totals),
        )


def _pull_by_position(
    kind: FoldKind,
    backward: Backward,
    items: Items,
    offsets: Items | None = None,
    *,
    op: Operator = plus,
    init: object = None,
    accumulator: DTypeLike | None = None,
    total: object = None,
    **options: Any,
) -> None:
    shape = extent_of(items, options.get("count"))
    lines = Lines(backward, shape, options.get("axis"), options.get("reverse", False))
    cut(lines, offsets, options, may_overlap=kind == "reduce")
    outcome = Outcome.of(lines, kind, backward.results, backward.cotangents, total)
    _pull_fold(lines, Fold(kind, op, init, accumulator), as_input(items), accumulator, outcome)


def _pull_by_key(
    kind: FoldKind,
    backward: Backward,
    keys: Items,
    items: Items,
    *,
    op: Operator = plus,
    init: object = None,
    accumulator: DTypeLike | None = None,
    **options: Any,
) -> None:
    axis, count = options.get("axis"), options.get("count")
    shape = extent_of(items, count, beside=keys)
    lines = Lines(backward, shape, axis, options.get("reverse", False))
    starts = run_starts(backward, keys, options.get("equal"), lines.length)
    cut_at_runs(lines, starts)
    results, cotangents = backward.results, backward.cotangents
    if kind == "reduce":
        pull_kept(backward, keys, starts, cotangents[0])
        results, cotangents = results[1], cotangents[1]
    outcome = Outcome.of(lines, kind, results, cotangents, None)
    if init is not None and options.get("out_count"):
        # The results past the last run are zeros, which owe nothing to the init.
        outcome = outcome._replace(of_totals=[lines.unless_empty(each, None) for each in outcome.of_totals])
    _pull_fold(lines, Fold(kind, op, init, accumulator), as_input(items), accumulator, outcome)


gradient.of(inclusive_scan, segmented_inclusive_scan)(partial(_pull_by_position, "inclusive_scan"))
gradient.of(exclusive_scan, segmented_exclusive_scan)(partial(_pull_by_position, "exclusive_scan"))
gradient.of(reduce, segmented_reduce)(partial(_pull_by_position, "reduce"))
gradient.of(inclusive_scan_by_key)(partial(_pull_by_key, "inclusive_scan"))
gradient.of(exclusive_scan_by_key)(partial(_pull_by_key, "exclusive_scan"))
gradient.of(reduce_by_key)(partial(_pull_by_key, "reduce"))


@residuals.of(inclusive_scan, exclusive_scan, reduce)
@residuals.of(segmented_inclusive_scan, segmented_exclusive_scan, segmented_reduce)
def _read_by_gradient(items: Items, offsets: Items | None = None, **options: Any) -> Residuals:
    """The gradient of a sum depends on no item."""
    is_sum = options.get("op", plus) is plus
    return Residuals(
        (None if is_sum and is_array(items) else items, offsets, options), has_results=not is_sum
    )


@gradient.of(scan_last_member)
def _pull_last_member(
    backward: Backward,
    items: Items,
    operands: Items | None = None,
    *,
    finish: Operator | None = None,
    **options: Any,
) -> None:
    results, cotangents = backward.results, backward.cotangents
    if finish is not None:
        results = scan_last_member(items, **options)
        cotangents = _pull_finish(backward, results, as_input(operands), finish, options)
    lines, accumulator = _lines_of(backward, extent_of(items), options), options["accumulator"]
    types = leaf_types(accumulator)
    dropped = [None] * (len(types) - len(leaves(results)))
    known, given = ([*dropped, *leaves(tree)] for tree in (results, cotangents))
    fold = Fold("inclusive_scan", options["op"], options.get("init"), accumulator)
    _pull_fold(lines, fold, as_input(items), accumulator, Outcome(types, known, given, [None] * len(types)))


def _lines_of(backward: Backward, shape: Shape, options: dict[str, Any]) -> Lines:
    lines = Lines(backward, shape, options["axis"], options["reverse"])
    cut(lines, options["offsets"], {})
    return lines


def _pull_finish(
    backward: Backward, members: Tree, operands: Items, finish: Operator, options: dict[str, Any]
) -> Tree:
    """It adds the gradients of the operands, and gives the cotangents of the members."""
    shape, cotangents = tuple(leaves(backward.results)[0].shape), leaves(backward.cotangents)
    if (lines := _lines_of(backward, shape, options)).offsets is not None:
        cotangents = [None if each is None else lines.masked(lines.is_inside, each) for each in cotangents]
    backward.want(leaves(members))
    result = type_of_tree(mapped(dtype_of, backward.results))
    pull_transform(backward, (as_input((np.False_, members)), operands), finish, result, cotangents, shape)
    return mapped(backward.take_gradient_of, members)


def _pull_fold(
    lines: Lines, fold: Fold, items: Items, accumulator: DTypeLike | None, outcome: Outcome
) -> None:
    backward = lines.backward
    state = _state_type(fold, item_type(items), accumulator, outcome.types)
    needs_default = fold.kind == "exclusive_scan" and fold.init is None
    init = Init(default_init(fold.op, state) if needs_default else fold.init, lines)
    if lines.has_no_items:
        init.pull(outcome.of_totals)
        return
    if all(each is None for each in (*outcome.cotangents, *outcome.of_totals)):
        return
    if fold.op is plus:
        gradients, of_init = _pull_sums(lines, fold.kind, outcome)
    else:
        gradients, of_init = _pull_any_op(lines, fold, state, items, init, outcome)
    pull_input(backward, items, [None if each is None else lines.restored(each) for each in gradients])
    init.pull(of_init)


def _state_type(fold: Fold, item: DType, accumulator: DTypeLike | None, types: Sequence[DType]) -> DType:
    """The op must find the names of fields that it found in the call."""
    if accumulator is not None and as_dtype(accumulator).names:
        return as_dtype(accumulator)
    if isinstance(fold.op, Op):
        return fold.op._result_type()
    is_struct = is_value(fold.init) and not isinstance(fold.init, tuple) and as_value(fold.init).dtype.names
    return with_leaf_types(as_value(fold.init).dtype if is_struct else item, types)


def _pull_sums(lines: Lines, kind: FoldKind, outcome: Outcome) -> tuple[Gradients, Gradients]:
    """The gradients of the items and of the inits: the same scan, in the other direction."""
    options = lines.options(backwards=True)
    scan: Algorithm = segmented_exclusive_scan if kind == "exclusive_scan" else segmented_inclusive_scan
    if lines.offsets is None:
        scan = exclusive_scan if kind == "exclusive_scan" else inclusive_scan
        del options["offsets"]

    gradients, of_inits = [], []
    for cotangent, of_total in zip(outcome.cotangents, outcome.of_totals, strict=True):
        if cotangent is None:
            gradients.append(None if of_total is None else lines.in_every_item(of_total))
            of_inits.append(of_total)
        else:
            scanned, totals = lines.backward.run(scan, cotangent, init=of_total, total=True, **options)
            gradients.append(scanned)
            of_inits.append(lines.of_folds(totals))
    return gradients, of_inits


def _pull_any_op(
    lines: Lines, fold: Fold, state: DType, items: Items, init: Init, outcome: Outcome
) -> tuple[Gradients, Gradients]:
    backward = lines.backward
    cotangents, direct = outcome.cotangents, [None] * len(outcome.cotangents)
    if fold.kind == "exclusive_scan":
        # Its first result is the init, and the others are those of the inclusive scan, one place on.
        direct = [None if each is None else lines.at_firsts(each) for each in cotangents]
        cotangents = [None if each is None else lines.of_next(each) for each in cotangents]
    cotangents = [lines.with_totals(*pair) for pair in zip(cotangents, outcome.of_totals, strict=True)]

    fields = [lines.arranged(field) for field in fields_of(backward, items, lines.given_shape)]
    rule = FoldGradient(lines, as_function(fold.op, state), state, fields, init, outcome.results)
    scanned, types = rule.whole_cotangents(cotangents), gradient_types(backward, items, lines.given_shape)
    like = next(each for each in cotangents if each is not None)
    if not init.is_wanted:
        return rule.item_gradients(scanned, types, like), [None] * len(types)
    whole = scanned.stored()
    gradients = rule.item_gradients(whole, types, like)
    parts = zip(rule.init_gradients(whole), direct, outcome.of_totals, strict=True)
    return gradients, [lines.unless_empty(add(first, second), total) for first, second, total in parts]
