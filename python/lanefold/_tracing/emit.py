"""From traced expressions to the C++ of an op."""

from __future__ import annotations

from collections import Counter

from . import trail
from .captures import Captures
from .derived import is_known
from .evaluation import Evaluator, Ways
from .items import leaves_of, parts_of
from .number_types import PYTHON_BOOL, DType, NumberType, cpp_name
from .scalars import all_hold, both, operand
from .state import State
from .support import support_for
from .translation import Translation
from .values import Decisions, Expression, Value, in_order_of_need

ENTRY = "python_op{}"

_LONGEST_INLINE = 400  # Characters. Compilers limit how deeply an expression may nest.


def argument_name(index: int) -> str:
    return f"argument_{index}"


def emit(
    value: Value,
    result: DType,
    argument_count: int,
    captures: Captures,
    *,
    declarations: str = "",
    code: tuple[bytes, ...] = (),
) -> Translation:
    """The op that computes `value`, which already has the type `result`."""
    outputs = [operand(leaf, NumberType(dtype)) for _, dtype, leaf in leaves_of(value, result)]
    reports = [_report_of(check) for check in _checks_that_can_fail(captures)]
    expressions = in_order_of_need([*reports, *outputs], lambda node: node.operands)
    state = State(expressions)
    statements, texts = _write_expressions(expressions, reports, outputs, state)

    leaves = [(access, dtype) for access, dtype, _ in leaves_of(value, result)]
    source = _write_op(argument_count, statements, result, leaves, texts, has_state=bool(state.names))
    source = declarations + support_for(source) + source
    translation = Translation(ENTRY, source, result, code=code, can_report=bool(reports))
    translation.callees = {
        name: each for name, each in trail.current().callees.values() if f"{name}(" in source
    }
    if state.names:
        translation.state, translation.state_pointers = state.dtype(), state.pointers()
        translation.pack_state = state.packer(captures)
    return translation


def _checks_that_can_fail(captures: Captures) -> list[trail.Check]:
    """Leaves out those that the captured values rule out, such as a fixed index within a captured array.
    A call waits for an op that can report, so this is worth a compile when they no longer do."""
    checks = list(trail.current().checks)
    failures: dict[trail.Check, Decisions] = {}
    for check in checks:
        if not isinstance(check.fails, Expression):
            failures[check] = check.decisions
        elif is_known(check.fails):
            failures[check] = (*check.decisions, (check.fails, True))
    if not failures:
        return checks
    ways = Ways(captures, failures.values())
    is_open = ways.open_for(captures.peek("f"))
    ruled_out = {check: way for check, way in failures.items() if not is_open(way)}

    # The last decision of each way is nearly always enough to close it, and is far quicker to look at.
    lasts = [way[-1] for way in ruled_out.values() if is_known(way[-1][0])]
    evaluator = Evaluator(captures, (test for test, _ in lasts))
    closing = [not outcome for _, outcome in lasts] if len(lasts) == len(ruled_out) else None

    def stay_ruled_out(function: object) -> bool:
        values, _ = evaluator.run(function, id)
        if [values[place] for place in evaluator.places] == closing:
            return True
        return not any(map(ways.open_for(function), ruled_out.values()))

    if ruled_out:
        captures.require(f"{captures.name_for(stay_ruled_out)}(f)")
    return [check for check in checks if check not in ruled_out]


def _report_of(check: trail.Check) -> Expression:
    """A statement, whose last operand is its condition."""
    condition = operand(both(all_hold(check.decisions), check.fails), PYTHON_BOOL)
    template = f"if ({{{len(check.operands)}}}) {check.report}"
    return Expression(PYTHON_BOOL, template, (*check.operands, condition), None)


def _write_expressions(
    expressions: list[Expression], reports: list[Expression], outputs: list[Expression], state: State
) -> tuple[list[str], list[str]]:
    # What has one use is written in place, so that the side of a branch that is not taken is not computed.
    uses = Counter(outputs) + Counter(needed for node in expressions for needed in node.operands)
    is_statement = set(reports)
    statements: list[str] = []
    texts: dict[Expression, str] = {}
    for node in expressions:
        if node in state.names:
            text = f"state.{state.names[node]}"
        else:
            text = node.template.format(*(texts[needed] for needed in node.operands))
        if node in is_statement:
            statements.append(text)
        elif node.operands and (uses[node] > 1 or len(text) > _LONGEST_INLINE):
            name = f"v{len(statements)}"
            statements.append(f"const auto {name} = {text};")
            text = name
        texts[node] = text
    return statements, [texts[output] for output in outputs]


def _write_op(
    argument_count: int,
    statements: list[str],
    result: DType,
    leaves: list[tuple[str, DType]],
    values: list[str],
    *,
    has_state: bool = False,
) -> str:
    """A functor that runs the statements and returns the values, one for each leaf of the result."""
    parameters = ["state"] * has_state + [argument_name(index) for index in range(argument_count)]
    is_compound = bool(parts_of(result))
    returned = f"python_result{{{', '.join(values)}}}" if is_compound else values[0]
    lines = [
        *(_result_carrier(leaves) if is_compound else []),
        "struct python_op {",
        f"  auto operator()({', '.join(f'const auto& {name}' for name in parameters)}) const {{",
        *(f"    {statement}" for statement in statements),
        f"    return {returned};",
        "  }",
        "};",
    ]
    return "\n".join(lines) + "\n"


def _result_carrier(leaves: list[tuple[str, DType]]) -> list[str]:
    # It fills a struct whose name is unknown here. A tuple would not do: it stops at 16 fields and at arrays.
    first_access = leaves[0][0]
    return [
        "struct python_result {",
        *(f"  {cpp_name(dtype)} leaf_{index};" for index, (_, dtype) in enumerate(leaves)),
        f"  template <class Item> requires requires(Item item) {{ item{first_access}; }}",
        "  operator Item() const {",
        "    Item item{};",
        *(f"    item{access} = leaf_{index};" for index, (access, _) in enumerate(leaves)),
        "    return item;",
        "  }",
        "};",
        "",
    ]
