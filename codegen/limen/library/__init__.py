"""The specs that ship; `generated/` holds their output."""

from limen import D2Q5, D3Q7, Field, Parameter, scheme
from limen.library.diffusion import dirichlet, dirichlet_wall, heat, neumann, robin
from limen.library.lbm import KERNELS as LATTICE_BOLTZMANN  # noqa: F401
from limen.library.transport import advective, continuity, diffusive, fixed_flux, flux

NAMESPACE = "limen::library"

u = Field("u")

Dirichlet = dirichlet(D3Q7, u)
DirichletWall = dirichlet_wall(D3Q7, u)
Neumann = neumann(D3Q7, u)
Robin = robin(D3Q7, u)
Heat = heat(3, u)
HeatInBox = scheme("HeatInBox", Heat, Dirichlet)

Dirichlet2D = dirichlet(D2Q5, u, "Dirichlet2D")
DirichletWall2D = dirichlet_wall(D2Q5, u, "DirichletWall2D")
Neumann2D = neumann(D2Q5, u, "Neumann2D")
Robin2D = robin(D2Q5, u, "Robin2D")
Heat2D = heat(2, u, "Heat2D")

rho, potential, j = Field("rho"), Field("potential"), Field("j", faces=D3Q7)
energy = Parameter("charge") * potential

DiffusiveFlux = flux(j, diffusive(rho, potential=energy), name="DiffusiveFlux")
AdvectiveFlux = flux(j, advective(rho, Field("velocity", 3)), name="AdvectiveFlux", add=True)
FixedFlux = fixed_flux(j)
Continuity = continuity(j, rho)
