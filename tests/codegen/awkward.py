"""Specs that trip other generators: hostile names and text, a long sum, and integer fields."""

import sympy

from limen import (
    D2Q5,
    Eq,
    Field,
    Mod,
    Parameter,
    Payload,
    Piecewise,
    Sum,
    boundary,
    floor,
    let,
    sweep,
    x,
)

FIELD_NAMES = ["double", "site", "Real", "NULL", "k", "D", "inside", "limen", "u_next", "by_name"]
PARAMETER_NAMES = [
    "ω",
    "omega",
    "class",
    "errno",
    "linux",
    "parameter",
    "k0",
    'a "b" \\ ??/',
    "Number",
]
LET_NAMES = ["t0", "u", "u_c", "EOF", "std", "apply", "Site", "__x", "温度", "*/"]

u = Field("u")
fields = [Field(name) for name in FIELD_NAMES]
parameters = [Parameter(name) for name in PARAMETER_NAMES]


@sweep(precisions=["f32"])
def Sweep():
    """Ends a comment */ "quoted" {{ braces }} {% tags %} ??/
    and a backslash \\
    #error this line is text\r#error so is this \u202e one
    """
    total = sum((k + 1) * field for k, field in enumerate(fields))
    total += sum(parameter * let("weight", u + k) for k, parameter in enumerate(parameters))
    for name in LET_NAMES:
        total = let(name, total + u)
    return {u.next: total}


payloads = [Payload(name) for name in ("Real", "Payload")]
sums = Sum("double")


@boundary(D2Q5, name="class", precisions=["f64"])
def names_in_a_boundary(link):
    if link.direction != 1:
        return None
    return {fields[5][link.outside]: payloads[0] - 2 * payloads[1] + fields[6], sums: fields[5]}


left, right = Field("left", 50), Field("right", 40)


@sweep(precisions=["f64"])
def LongSum():
    terms = [a * b for a in left for b in right]
    return {u.next: sympy.Add(*((index + 1) * term for index, term in enumerate(terms)))}


n, whole, real = Field("n", dtype=int), Field("whole", 4, int), Field("real", 3)
period = Parameter("period")


@sweep(precisions=["f32"])
def Integers():
    odd_one = Piecewise((1, Eq(n, 2**24 + 1)), (0, True))
    return {
        whole: [n + 1, odd_one, floor(41 * x / period), floor(u)],
        real: [n / 2, 1 / 3, Mod(let("far", 41 * x), 41)],
    }


KERNELS = [Sweep, names_in_a_boundary, LongSum, Integers]
