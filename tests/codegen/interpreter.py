"""Runs a simplified program on NumPy arrays, so that many specs can be tried without a compiler."""

import operator

import numpy as np
from formulas import Arrays

OPERATIONS = {
    **{name: getattr(np, name) for name in "add subtract multiply divide abs floor ceil".split()},
    **{name: getattr(np, name) for name in "less less_equal equal not_equal".split()},
    **{name: getattr(np, f"logical_{name}") for name in ("and", "or", "not")},
    **{"min": np.minimum, "max": np.maximum, "select": np.where, "pow": np.power},
    **{"negate": operator.neg, "to_real": operator.pos, "to_int": operator.pos},
    "fma": lambda a, b, c: a * b + c,
}


def interpret(program, world):
    """The results for `world.direction`, keyed like a formula's, with complex parts apart."""
    checked, direction = program.checked, world.direction
    (body,) = (body for body in program.bodies if direction in body.directions)
    parameters = [(p.name, k) for p in checked.declared("parameter") for k in range(p.components)]

    def key(element):
        field, _ = checked.slots[element.slot]
        offset = element.place.cell(world.c)[: world.case.dimensions]
        return field.name, offset, element.component_in(checked.kernel.stencil, direction)

    def load(element):
        name, offset, component = key(element)
        if not np.iscomplexobj(world.fields[name]):
            return world.read(name, offset, component)
        return (np.real, np.imag)[component % 2](world.read(name, offset, component // 2))

    leaves = {
        "load": load,
        "number": float,
        "parameter": lambda index: world.parameter(*parameters[index]),
        "payload": world.payload,
        "coordinate": world.coordinate,
        "in_domain": lambda place: world.in_domain(place.cell(world.c)),
    }

    def draw(batch):
        offset = batch.place.cell(world.c)[: world.case.dimensions]
        first = batch.index * batch.SIZE
        return lambda lane: world.random(batch.distribution, first + lane, offset)

    values = {}
    for node in body.nodes:
        if node.op == "step":
            values[node] = world.step % node.data if node.data else world.step
        elif node.op == "draw":
            values[node] = draw(node.data)
        elif node.op == "lane":
            values[node] = values[node.args[0]](node.data)
        elif node.args:
            operation = OPERATIONS.get(node.op) or getattr(Arrays, node.op)
            values[node] = operation(*(values[arg] for arg in node.args))
        elif node.op not in ("seed", "clock"):
            values[node] = leaves[node.op](node.data)
    return {
        target if isinstance(target, int) else key(target): values[node]
        for target, node in body.results.items()
    }
