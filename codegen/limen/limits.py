"""The sizes past which a spec is refused."""

MAX_NAME_LENGTH = 48
MAX_COMPONENTS = 1024
MAX_OFFSET = 32767
MAX_DERIVATIVE_ORDER = 32

# Of each distribution, in one cell at one step.
MAX_RANDOM_NUMBERS = 2**17

# Of one expression, where a `let` counts as a single symbol. SymPy recurses over both.
MAX_NESTING = 100
MAX_WRITTEN_OUT = 1_000_000

# Distinct subexpressions of a sweep, or of one direction of a boundary, lets included.
MAX_SUBEXPRESSIONS = 50_000
