"""A cylinder in a channel: Schäfer and Turek 1996."""

from limen import D2Q9, Field, Parameter, Payload, lbm, scheme

omega = Parameter("omega", above=0, below=2)
pressure = Field("pressure")
velocity = Field("velocity", 2)
along_channel = [Payload("speed"), 0]

# The odd rate that TRT's usual magic number gives here, 0.28, would add 0.4% to the peak drag.
collision = lbm.MRT(odd=1.4, even=omega)
model = lbm.Model(D2Q9, collision, rate=omega, compressible=False)

Step = lbm.stream_collide(model, "Step")
Inlet = lbm.moving_wall(model, "Inlet", velocity=along_channel)
# Sound leaves through a far field, where a fixed pressure would make the channel an organ pipe.
Outlet = lbm.far_field(model, "Outlet", velocity=along_channel)
Wall = lbm.curved_wall(model, "Wall", narrow_gaps=False)
Channel = scheme("Channel", Step, Inlet, Outlet, Wall)

Start = lbm.initialise(model, "Start", velocity=velocity)
Read = lbm.read_out(model, "Read", pressure=pressure, velocity=velocity)
