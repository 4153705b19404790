"""Heat conduction in a body that is held at a temperature in places, and cooled by air."""

from limen import D3Q7, Field, scheme
from limen.library.diffusion import dirichlet, heat, robin

NAMESPACE = "heat"

u = Field("u")

Conduct = heat(3, u, "Conduct")
Hold = dirichlet(D3Q7, u, "Hold")
Cool = robin(D3Q7, u, "Cool")

InAir = scheme("InAir", Conduct, Hold, Cool)
InBox = scheme("InBox", Conduct, Hold)
