"""Stage 4: writes a program's operations as C++ statements."""

import copy
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from limen.identifiers import Scope
from limen.simplify import Body, Program
from limen.simplify.graph import Node, operands_first
from limen.simplify.places import Element, Place
from limen.stencil import D3Q27
from limen.symbols import Declaration

# What templates/kernel.hpp.j2 and the statements below declare.
_OWN_NAMES = """
    Arguments Constants D Number Payload Real Site Slot Sums apply behind built_for constants given
    inside k measure opposite outside parameter parameters reads reductions site slots tie traits
    writes
""".split()

_TYPES = {"real": "Real", "int": "std::int32_t", "bool": "bool"}
_TYPES |= {"seed": "std::uint32_t", "clock": "limen::Clock", "draw": "limen::Draw<Real>"}

# Each operator's text, how tightly it binds, and how tightly each of its operands must.
_ATOM = 7
_OPERATORS = {
    "select": ("{} ? {} : {}", 0, (1, 1, 0)),
    "or": ("{} || {}", 1, (3, 3)),
    "and": ("{} && {}", 2, (2, 3)),
    "less": ("{} < {}", 3, (4, 4)),
    "less_equal": ("{} <= {}", 3, (4, 4)),
    "equal": ("{} == {}", 3, (4, 4)),
    "not_equal": ("{} != {}", 3, (4, 4)),
    "add": ("{} + {}", 4, (4, 5)),
    "subtract": ("{} - {}", 4, (4, 5)),
    "multiply": ("{} * {}", 5, (5, 6)),
    "divide": ("{} / {}", 5, (5, 6)),
    "negate": ("-{}", 6, (_ATOM,)),
    "not": ("!{}", 6, (_ATOM,)),
    "to_real": ("static_cast<Real>({})", _ATOM, (0,)),
}

_NEVER_NAMED = ("number", "negate", "lane")

# In characters. A longer expression gives its parts names.
_LONGEST_EXPRESSION = 88


@dataclass(frozen=True)
class Function:
    """`branches` pairs directions with statements; it is empty if `prelude` serves them all."""

    name: str
    reads_constants: bool
    prelude: list[str]
    branches: list[tuple[list[int], list[str]]]


@dataclass(frozen=True)
class Code:
    slots: list[str]
    constants: list[tuple[str, str]]
    constant_statements: list[str]
    reads_parameters: bool
    functions: list[Function]


def print_program(program: Program, kernel_name: str) -> Code:
    """Stores and sums get a function each, so that no compiler has to discard the other."""
    whole = _Printer(program, kernel_name)
    clock = ["clock"] * program.is_timed
    host = _Block(Scope(["Constants", "Real", "parameter", *clock, *whole.slots]), {}, "k")
    whole.declare(host, operands_first(whole.members))
    members = {node: host.known[node] for node in whole.members}
    parts = {"apply": program.only(Element), "measure": program.only(int)}
    return Code(
        slots=whole.slots,
        constants=[(_TYPES[node.type], name) for node, name in members.items()]
        + [("limen::Clock", f"{name}{{}}") for name in clock],
        constant_statements=[*host.statements, f"return {{{', '.join(members.values())}}};"],
        reads_parameters=any(node.op in ("parameter", "seed") for node in whole.nodes),
        functions=[
            _Printer(part, kernel_name).function(name, members)
            for name, part in parts.items()
            if part.values.nodes()
        ],
    )


def component_names(declarations: list[Declaration], pattern: str = "{}_{}") -> list[str]:
    return [
        declaration.name if declaration.components == 1 else pattern.format(declaration.name, k)
        for declaration in declarations
        for k in range(declaration.components)
    ]


def _literal(value: Fraction) -> str:
    if value.denominator == 1 and abs(value) <= 2**24:
        return str(value)
    decimal = repr(float(value))
    fraction = f"{value.numerator}.0 / {value.denominator}"
    return fraction if len(decimal) > 12 and len(fraction) < len(decimal) else decimal


def _operation(node: Node, operands: list[tuple[str, int]]) -> tuple[str, int]:
    """The text of a node and its binding, from those of its operands."""
    if node.op == "number":
        return (str(node.data) if node.type == "int" else f"Real({_literal(node.data)})"), _ATOM
    if node.op == "negate" and node.type == "real" and node.args[0].op in ("fma", "select"):
        return f"limen::negated({operands[0][0]})", _ATOM
    if node.op == "lane":
        return f"{operands[0][0]}[{node.data}]", _ATOM
    if node.op not in _OPERATORS:
        return f"limen::{node.op}({', '.join(text for text, _ in operands)})", _ATOM
    pattern, binding, needs = _OPERATORS[node.op]
    pairs = zip(operands, needs, strict=True)
    return pattern.format(*(t if has >= need else f"({t})" for (t, has), need in pairs)), binding


def _place_word(place: Place) -> str:
    if place.along_link:
        return place.along_link
    if place.fixed in D3Q27.directions:
        return D3Q27.names[D3Q27.index(place.fixed)].lower()
    axes = zip(place.fixed, ("ew", "ns", "tb"), strict=True)
    return "".join(f"{letters[step < 0]}{abs(step)}" for step, letters in axes if step)


class _Block:
    """Statements in one C++ scope. `known` holds the nodes that have a name there."""

    def __init__(self, scope: Scope, known: dict[Node, str], temporary: str) -> None:
        self.scope, self.known, self.temporary = scope, known, temporary
        self.statements: list[str] = []

    def declare(self, node: Node, name: str | None, text: str, attribute: str = "") -> None:
        name = self.scope.claim(name) if name else self.scope.numbered(self.temporary)
        self.statements.append(f"{attribute}const {_TYPES[node.type]} {name} = {text};")
        self.known[node] = name

    def text(self, root: Node) -> str:
        """Writes out whatever has no name yet."""
        texts: dict[Node, tuple[str, int]] = {}
        for node in operands_first([root], self.known):
            operands = [texts.get(arg) or (self.known[arg], _ATOM) for arg in node.args]
            texts[node] = _operation(node, operands)
        return texts[root][0] if root in texts else self.known[root]


class _Printer:
    def __init__(self, program: Program, kernel_name: str) -> None:
        self.program, self.checked = program, program.checked
        self.scope = Scope([*_OWN_NAMES, kernel_name])
        self.slots = self.scope.claim_all(
            [field.name + "_next" * is_next for field, is_next in self.checked.slots]
        )
        self.nodes = program.values.nodes()
        self.results = [node for body in program.bodies for node in body.results.values()]
        # A uniform value that a cell needs is a member of Constants, unless it is a literal.
        wanted = {*self.results, *(arg for n in self.nodes if not n.uniform for arg in n.args)}
        self.members = [n for n in self.nodes if n.uniform and n.op != "number" and n in wanted]
        self.names = {node: name for node, name in program.values.names.items() if node.args}
        self.names |= self._leaf_names()
        self.variables = self._variables()
        self.link_words: set[str] = set()

    def _leaf_names(self) -> dict[Node, str]:
        checked = self.checked
        loads = [node.data for node in self.nodes if node.op == "load"]
        cells = Counter((load.slot, load.role, load.component) for load in loads)

        def load_name(load: Element) -> str:
            field, _ = checked.slots[load.slot]
            component, part = divmod(load.component, 2 if field.dtype is complex else 1)
            # A sweep reads each population from one cell, which then goes without saying.
            obvious = field.lattice and cells[load.slot, load.role, load.component] == 1
            words = [] if obvious and not checked.kernel.stencil else [_place_word(load.place)]
            if load.role or field.lattice:
                words += [load.role or (field.lattice or D3Q27).names[component]]
            elif field.components > 1:
                words += [str(component)]
            words += [("re", "im")[part]] * (field.dtype is complex)
            return f"{field.name}_{'_'.join(words).lower()}"

        parameters = checked.declared("parameter")
        namers: dict[str, Callable[..., str]] = {
            "load": load_name,
            "payload": component_names(checked.declared("payload")).__getitem__,
            "parameter": component_names(parameters).__getitem__,
            "seed": [p.name for p in parameters for _ in range(p.components)].__getitem__,
            "clock": lambda _: "now",
            "step": lambda period: f"step_mod_{period}" if period else "step",
            "draw": lambda batch: f"{batch.distribution}_{_place_word(batch.place)}_{batch.index}",
            "coordinate": "xyz".__getitem__,
            "in_domain": lambda place: f"domain_{_place_word(place)}",
        }
        return {node: namers[node.op](node.data) for node in self.nodes if node.op in namers}

    def _variables(self) -> set[Node]:
        """The nodes that get a statement: named, used twice, or part of too long a line."""
        uses = self.program.values.uses()
        variables = {*self.members, *(node for node in self.nodes if node in self.names)}
        variables |= {n for n in self.nodes if uses[n] > 1 and n.op not in _NEVER_NAMED}
        variables |= {n.args[0] for n in self.nodes if n.op == "negate" and uses[n] > 1}
        texts: dict[Node, tuple[str, int]] = {}

        def operand(node: Node) -> tuple[str, int]:
            return (self.names.get(node, "t00"), _ATOM) if node in variables else texts[node]

        for node in self.nodes:
            inline = sorted(
                (arg for arg in node.args if arg.args and arg not in variables),
                key=lambda arg: len(texts[arg][0]),
            )
            texts[node] = _operation(node, list(map(operand, node.args)))
            while inline and len(texts[node][0]) > _LONGEST_EXPRESSION:
                variables.add(inline.pop())
                texts[node] = _operation(node, list(map(operand, node.args)))
        return variables

    def _cell(self, place: Place) -> str:
        self.link_words.add(place.along_link)
        if self.checked.kernel.stencil is None and not any(place.fixed):
            return "limen::Cell{}"
        return place.along_link or "limen::Cell{{{}, {}, {}}}".format(*place.fixed)

    def _element(self, element: Element) -> str:
        self.link_words.add(element.role)
        field, _ = self.checked.slots[element.slot]
        words = [self.slots[element.slot], self._cell(element.place)]
        if field.components > 1 or field.dtype is complex:
            words.append(element.role or str(element.component))
        return ", ".join(words)

    def _definition(self, node: Node, block: _Block) -> str:
        match node.op:
            case "parameter":
                return f"parameter[{node.data}]"
            case "seed":
                return f"limen::seed_from(parameter + {node.data})"
            case "clock":
                return "k.clock.read()"
            case "step":
                period = f", {node.data}" * bool(node.data)
                return f"limen::step_of<{_TYPES[node.type]}{period}>({block.known[node.args[0]]})"
            case "draw":
                call = f"{node.data.distribution}<{self._cell(node.data.place)}, {node.data.index}>"
                seed, clock = (block.known[arg] for arg in node.args)
                return f"limen::draw_{call}(site, {seed}, {clock})"
            case "load":
                return f"limen::load<{self._element(node.data)}>(site)"
            case "in_domain":
                return f"limen::in_domain<{self._cell(node.data)}>(site)"
            case "payload" | "coordinate":
                return f"limen::{node.op}<{node.data}>(site)"
        return block.text(node)

    def declare(self, block: _Block, nodes: list[Node], spare: set[Node] | None = None) -> None:
        """Leaves go first: all loads must come before the first store."""
        for node in sorted(n for n in nodes if not n.args) + [n for n in nodes if n.args]:
            if node in self.variables and node not in block.known:
                attribute = "[[maybe_unused]] " if spare and node in spare else ""
                block.declare(node, self.names.get(node), self._definition(node, block), attribute)

    def _body(self, body: Body, block: _Block) -> list[str]:
        self.declare(block, [n for n in body.nodes if not n.args and not n.uniform])
        # Random numbers are long work that a GPU can do while the loads are under way.
        self.declare(block, [n for n in body.nodes if n.op == "draw"])
        for target, node in body.results.items():
            self.declare(block, operands_first([node], block.known))
            call = (
                f"add<{target}>" if isinstance(target, int) else f"store<{self._element(target)}>"
            )
            block.statements.append(f"limen::{call}(site, {block.text(node)});")
        return block.statements

    def _prelude(self, block: _Block) -> None:
        """Declares what several bodies use, as far as it needs only loads that all of them do."""
        bodies = self.program.bodies
        users = Counter(node for body in bodies for node in body.nodes)
        shared: dict[Node, None] = {}
        for node in self.nodes:
            needed = len(bodies) if node.op == "load" else 2
            ready = all(arg in shared or arg.uniform for arg in node.args)
            if ready and not node.uniform and users[node] >= needed:
                shared[node] = None
        spare = {node for node in shared if users[node] < len(bodies)}
        self.declare(block, list(shared), spare)

    def _link_statements(self) -> list[str]:
        stencil = f"limen::{self.checked.kernel.stencil}"
        definitions = {
            "inside": "limen::Cell inside{}",
            "outside": f"limen::Cell outside = limen::offset_of<{stencil}, D>",
            "behind": f"limen::Cell behind = -limen::offset_of<{stencil}, D>",
            "opposite": f"int opposite = limen::opposite_of<{stencil}, D>",
        }
        attribute = "[[maybe_unused]] " * (len(self.program.bodies) > 1)
        used = [text for word, text in definitions.items() if word in self.link_words]
        return [f"{attribute}constexpr {text};" for text in used]

    def function(self, name: str, members: dict[Node, str]) -> Function:
        """`members` names the values that `Constants` holds."""
        cell = _Block(self.scope, {node: f"k.{word}" for node, word in members.items()}, "t")
        bodies, branches = self.program.bodies, []
        if len(bodies) == 1:
            self._body(bodies[0], cell)
        else:
            self._prelude(cell)
            for body in filter(lambda body: body.results, bodies):
                branch = _Block(copy.deepcopy(cell.scope), dict(cell.known), "t")
                branches.append((body.directions, self._body(body, branch)))
        reads_constants = bool(self.members) or self.program.is_timed
        return Function(name, reads_constants, self._link_statements() + cell.statements, branches)
