"""The spec of the kernels that run_kernel.cpp is built with."""

from awkward import KERNELS as AWKWARD  # noqa: F401
from formulas import coupling_case, random_case

NAMESPACE = "compiled"

CASES = [random_case(seed) for seed in (0, 1, 2, 3, 22, 23)] + [coupling_case(0), coupling_case(8)]
KERNELS = [case.kernel for case in CASES]
