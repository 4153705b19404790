"""Handles SymPy expressions: walks look inside `let` and never recurse."""

from collections.abc import Callable, Iterable

from limen.errors import SpecError
from limen.limits import MAX_NESTING, MAX_SUBEXPRESSIONS, MAX_WRITTEN_OUT
from limen.symbols import Expression, Let


def operands(expression: Expression) -> tuple[Expression, ...]:
    return (expression.value,) if isinstance(expression, Let) else tuple(expression.args)


def subexpressions(roots: Iterable[Expression]) -> list[Expression]:
    """Every distinct part of `roots`, operands first. Refuses what is past the limits."""
    depth_and_size: dict[Expression, tuple[int, int]] = {}
    stack = [(root, False) for root in roots]
    while stack:
        part, expanded = stack.pop()
        if part in depth_and_size:
            continue
        if part.is_Matrix:
            raise SpecError("Piecewise and functions take scalars; apply them to each component")
        if not expanded:
            stack.append((part, True))
            stack.extend((operand, False) for operand in operands(part))
            continue
        inner = [depth_and_size[operand] for operand in part.args]
        depth, size = 1 + max((d for d, _ in inner), default=0), 1 + sum(s for _, s in inner)
        if depth > MAX_NESTING:
            raise SpecError(f"an expression is nested over {MAX_NESTING} deep; name parts with let")
        if size > MAX_WRITTEN_OUT:
            raise SpecError(f"an expression has over {MAX_WRITTEN_OUT:,} terms; use let")
        if len(depth_and_size) == MAX_SUBEXPRESSIONS:
            raise SpecError(f"over {MAX_SUBEXPRESSIONS:,} subexpressions; split the kernel")
        depth_and_size[part] = depth, size
    return list(depth_and_size)


def substitute(root: Expression, replace: Callable[[Expression], Expression]) -> Expression:
    """Rebuilds `root` with `replace(symbol)` for each symbol, inside lets too."""
    rebuilt: dict[Expression, Expression] = {}
    for part in subexpressions([root]):
        inner = tuple(rebuilt[operand] for operand in operands(part))
        if not inner:
            rebuilt[part] = replace(part)
        elif inner == operands(part):
            rebuilt[part] = part
        elif isinstance(part, Let):
            rebuilt[part] = Let.create(part.name, "commutative", value=inner[0])
        else:
            rebuilt[part] = part.func(*inner)
    return rebuilt[root]
