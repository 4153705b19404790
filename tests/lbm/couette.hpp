// Couette flow: a channel of eight rows between a floor at rest and a sliding lid.
#pragma once

#include "Lid.hpp"
#include "Step.hpp"
#include "Wall.hpp"
#include "flow.hpp"

namespace limen::test {

template <class Number, class Backend>
struct Couette : Channel<Number, Backend> {
  explicit Couette(double speed, Streaming streaming = Streaming::pull)
      : Channel<Number, Backend>(8, streaming), lid({.f = this->f, .velocity = {speed, 0}}) {
    const Flag moving = this->flags.add("lid");
    this->flags.set(moving, Side::north);
    floor.bind(this->block, this->flags, walls_of_fluid);
    lid.bind(this->block, this->flags, {.boundary = moving, .domain = fluid});
  }

  void run(int steps) { take_steps(steps, Order::whole, this->block, this->f, step, floor, lid); }

  Step<Number, Backend> step{{.f = this->f, .omega = 0.8, .force = {0, 0}}};
  Wall<Number, Backend> floor{{.f = this->f}};
  Lid<Number, Backend> lid;
};

}  // namespace limen::test
