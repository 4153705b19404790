"""Random numbers, which belong to a cell and a step as a field's values do."""

from typing import Any

from limen.errors import SpecError
from limen.limits import MAX_RANDOM_NUMBERS
from limen.symbols import Declaration, Declared, Expression


class Draw(Declared):
    """Number `component` of a distribution, in the cell at `offset`."""

    source: "Random"
    distribution: str
    offset: tuple[int, ...]


class Random:
    """Philox4x32-10, keyed by the step, the global cell and a seed of this name."""

    def __init__(self, name: str) -> None:
        # The seed travels as a parameter of two 16-bit halves, which are exact in any precision.
        self.declaration = Declaration("parameter", name, 2, dtype=int)
        self._draws: dict[tuple[str, int, tuple[int, ...]], Draw] = {}

    def uniform(self, index: int = 0) -> Expression:
        """The cell's `index`-th number that is uniform in (0, 1)."""
        return self.draw("uniform", index, ())

    def normal(self, index: int = 0) -> Expression:
        """The cell's `index`-th number that is normal, with mean 0 and variance 1."""
        return self.draw("normal", index, ())

    def draw(self, distribution: str, index: Any, offset: tuple[int, ...]) -> Draw:
        if not (hasattr(index, "__index__") and 0 <= index < MAX_RANDOM_NUMBERS):
            raise SpecError(
                f"a cell's random numbers count from 0 to {MAX_RANDOM_NUMBERS - 1}, not {index!r}"
            )
        index, offset = int(index), offset if any(offset) else ()
        if (distribution, index, offset) not in self._draws:
            place = str(list(offset)) * bool(offset)
            self._draws[distribution, index, offset] = Draw.create(
                f"{self.declaration.name}.{distribution}({index}){place}",
                source=self,
                declaration=self.declaration,
                distribution=distribution,
                component=index,
                offset=offset,
            )
        return self._draws[distribution, index, offset]

    def __repr__(self) -> str:
        return f"Random({self.declaration.name!r})"
