// Puts exchanges between a scheme's launches, and hides them behind the cells that need none.
#include "domain_course.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include <limen/device/error.hpp>
#include <limen/device/graph.hpp>
#include <limen/execute/packet.hpp>

namespace limen::detail {

namespace {

template <class Backend>
Participants on_all_blocks(const Domain<Backend>& domain, const Participants& kernels) {
  const std::size_t count = kernels.size() / domain.blocks().size();
  std::vector<std::uint64_t> seen(2 * count);
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    seen[k % count] += kernels[k].idle ? 0 : 1;
    seen[count + k % count] += kernels[k].overhang.inside > 0 ? 1 : 0;
  }
  domain.ranks().add(seen);
  Participants scheme(kernels.begin(), kernels.begin() + static_cast<std::ptrdiff_t>(count));
  for (std::size_t k = 0; k < count; ++k) {
    scheme[k].idle = seen[k] == 0;
    scheme[k].overhang.inside = seen[count + k] > 0 ? 1 : 0;
  }
  return scheme;
}

/// Why kernels cannot run on a block's wide form; empty if they can.
std::string why_narrow(const Participants& kernels, const BlockState& block) {
  for (const Participant& kernel : kernels) {
    if (!kernel.why_narrow.empty()) return kernel.facts->traits.name + (' ' + kernel.why_narrow);
    for (const std::string& field : kernel.fields) {
      if (block.find(field).halo == 0) return "'" + field + "' has no room for a halo";
    }
  }
  return {};
}

/// The ghost cells beyond the grid, of all that is read. No boundary of the scheme need set them.
Halo beyond_grid(const Halo& reads) {
  Halo ghosts;
  for (const HaloRead& read : reads) {
    const HaloRead ghost{.field = read.field, .component = read.component, .beyond_grid = true};
    if (!std::ranges::contains(ghosts, ghost)) ghosts.push_back(ghost);
  }
  return ghosts;
}

/// The cells of a block that lie at least `depth` from all that arrives from other ranks. What is
/// left around them is thick enough for tiles, and starts on whole rows of those.
Box clear_of(std::span<const Box> arrivals, const Geometry& geometry, int depth) {
  constexpr Cell thickness{32, 12, 16};
  const Box interior = geometry.interior();
  const auto sides_of = [&](const Box& box) {
    std::vector<int> axes;
    for (int axis = 2; axis >= 0; --axis) {
      if (box.begin[axis] < 0 || box.begin[axis] >= interior.end[axis]) axes.push_back(axis);
    }
    return axes;
  };
  Box clear = interior;
  // Faces come first, as they mostly clear edges and corners too.
  for (std::size_t sides = 1; sides <= 3; ++sides) {
    for (const Box& box : arrivals) {
      if (common(box.grown(geometry.layers(depth)), clear).count() == 0) continue;
      const std::vector<int> axes = sides_of(box);
      if (axes.size() != sides) continue;
      const int axis = axes.front();
      const int unit = axis == 0 ? thickness.x : 1;
      const int layers = pieces(std::max(depth, thickness[axis]), unit) * unit;
      if (box.begin[axis] < 0) {
        clear.begin[axis] = layers;
      } else {
        clear.end[axis] =
            std::max(interior.end[axis] - (axis == 0 ? depth : layers), 0) / unit * unit;
      }
    }
  }
  return clear;
}

}  // namespace

template <class Backend>
DomainCourse<Backend>::DomainCourse(const Stepper<Backend>& stepper, const Domain<Backend>& domain,
                                    const Participants& kernels)
    : stepper_(&stepper),
      domain_(domain.state()),
      scheme_(on_all_blocks(domain, kernels)),
      analysis_(scheme_, *domain.blocks().front().state()) {}

template <class Backend>
std::string DomainCourse<Backend>::obstacle(Schedule schedule) {
  std::unique_ptr<Way>& known = ways_[std::to_underlying(schedule)];
  if (!known && Graph::capturing()) {
    throw Error(stepper_->name() +
                std::string(": call plan with this domain before capturing its steps"));
  }
  if (!known) known = std::make_unique<Way>(prepare(schedule, Domain<Backend>(domain_.lock())));
  return known->obstacle;
}

template <class Backend>
void DomainCourse<Backend>::keep_only(Schedule schedule) {
  for (std::size_t k = 0; k < ways_.size(); ++k) {
    if (k != std::to_underlying(schedule)) ways_[k].reset();
  }
}

template <class Backend>
int DomainCourse<Backend>::spread() const {
  const Facts& sweep = *scheme_[0].facts;
  return sweep.slots[static_cast<std::size_t>(analysis_.evolution.slot)].reach +
         (analysis_.marked ? 1 : 0);
}

template <class Backend>
auto DomainCourse<Backend>::prepare(Schedule schedule, const Domain<Backend>& domain) const -> Way {
  Way way;
  if (schedule != Schedule::lists)
    way.obstacle = schedule == Schedule::tiled ? analysis_.why_not_tiled : analysis_.why_not_fused;
  if (way.obstacle.empty() && analysis_.fuses(schedule)) {
    // A block's own list has cells that are set from its ghost cells, which no pass can do.
    way.wide = schedule == Schedule::tiled || (analysis_.marked && !analysis_.streams());
    domain.ranks().together([&] {
      way.obstacle =
          way.wide ? make_wide_courses(schedule, domain, way) : make_courses(schedule, domain, way);
    });
    way.obstacle = domain.ranks().first(way.obstacle);
  }
  if (!way.obstacle.empty()) return {.obstacle = way.obstacle};

  way.steps = static_cast<int>(domain.ranks().smallest(static_cast<std::uint64_t>(way.steps)));
  way.constants = std::make_unique<Exchange<Backend>>(domain, halo(way, false, way.steps));
  if (way.wide) {
    const std::vector<FieldUse> kernels(scheme_.begin(), scheme_.end());
    way.beyond_grid = std::make_unique<Exchange<Backend>>(domain, beyond_grid(halo_of(kernels)));
  }
  way.single = std::make_unique<Round>(round(way, domain, 1));
  if (way.steps > 1) way.several = std::make_unique<Round>(round(way, domain, way.steps));
  return way;
}

template <class Backend>
Participants DomainCourse<Backend>::kernels_on(const Block<Backend>& block) const {
  Participants kernels = stepper_->participants(*block.state());
  for (auto [kernel, everywhere] : std::views::zip(kernels, scheme_)) {
    kernel.idle = everywhere.idle;
    kernel.overhang = everywhere.overhang;
  }
  return kernels;
}

template <class Backend>
std::string DomainCourse<Backend>::make_courses(Schedule schedule, const Domain<Backend>& domain,
                                                Way& way) const {
  for (const Block<Backend>& block : domain.blocks()) {
    way.courses.emplace_back(*stepper_, block, kernels_on(block), block.interior(), 0);
    if (std::string why = way.courses.back().obstacle(schedule); !why.empty()) return why;
  }
  return {};
}

template <class Backend>
std::string DomainCourse<Backend>::make_wide_courses(Schedule schedule,
                                                     const Domain<Backend>& domain,
                                                     Way& way) const {
  const int layers = domain.blocks().front().state()->halo;
  const auto too_thin = [&](int steps) {
    return "a pass needs a halo of " + std::to_string(steps * spread()) +
           " layers, and the domain has " + std::to_string(layers);
  };
  way.steps = layers / spread();
  if (const int least = schedule == Schedule::tiled ? 2 : 1; way.steps < least)
    return too_thin(least);

  for (const Block<Backend>& block : domain.blocks()) {
    const BlockState& state = *block.state();
    if (std::string why = why_narrow(stepper_->participants(state), state); !why.empty())
      return why;
    const Block<Backend> wide = block.wide();
    const Box own = block.interior().moved(block.geometry().origin - wide.geometry().origin);
    Course<Backend>& course =
        way.courses.emplace_back(*stepper_, wide, kernels_on(wide), own, layers);
    if (std::string why = course.obstacle(schedule); !why.empty()) return why;
    // The length of a GPU's pass is fixed.
    const int steps = course.steps_per_pass(schedule);
    if (std::is_same_v<Backend, Gpu> && steps > way.steps) return too_thin(steps);
    way.steps = std::min(way.steps, steps);
  }
  return {};
}

template <class Backend>
Halo DomainCourse<Backend>::halo(const Way& way, bool changing, int steps) const {
  const std::vector<FieldUse> kernels(scheme_.begin(), scheme_.end());
  Halo reads = halo_of(kernels);
  std::erase_if(reads, [&](const HaloRead& read) {
    return std::ranges::contains(analysis_.changing, read.field) != changing;
  });
  const bool pass_wraps = !way.courses.empty() && analysis_.streams() && analysis_.first_fused == 1;
  for (HaloRead& read : reads) {
    if (steps > 1) read.margin += (steps - 1) * spread();
    read.wraps = pass_wraps && read.field == analysis_.field;
  }
  return reads;
}

template <class Backend>
auto DomainCourse<Backend>::round(const Way& way, const Domain<Backend>& domain, int steps) const
    -> Round {
  const Halo reads = halo(way, true, steps);
  // Only a GPU's lattice tile stores face images, and only those of its own field.
  const bool with_images = std::is_same_v<Backend, Gpu> && analysis_.streams() && steps > 1 &&
                           std::ranges::all_of(reads, [&](const HaloRead& read) {
                             return read.field == analysis_.field;
                           });
  Round round{Exchange<Backend>(domain, reads, with_images), with_images};
  int depth = 1;
  for (const HaloRead& read : reads) depth = std::max(depth, read.margin + reach_of(read.offset));

  for (std::size_t k = 0; k < way.courses.size(); ++k) {
    const Geometry& geometry = domain.blocks()[k].geometry();
    const std::span<const Box> arrivals = round.exchange.arrivals(k);
    const Box own = way.courses[k].own();
    Box clear = clear_of(arrivals, geometry, depth).moved(own.begin);
    // A CPU pass takes a whole block, and lists that come first need all ghost cells.
    if ((std::is_same_v<Backend, Cpu> && !arrivals.empty()) || analysis_.first_fused > 1 ||
        own.begin.x % vector_length<float> != 0)
      clear = {};
    if (clear.count() > 0) round.early.push_back({k, clear, {}});
    for (Box slab : shell(own, clear)) {
      if (slab.count() == 0) continue;
      slab.begin.x -= slab.begin.x % vector_length<float>;  // as tiles move whole vectors
      round.late.push_back({k, slab, {}});
    }
  }
  for (std::vector<Piece>* pieces : {&round.early, &round.late}) {
    const auto count = static_cast<int>(pieces->size());
    int index = 0;
    for (Piece& piece : *pieces)
      piece.tiles = way.courses[piece.block].tiles(piece.stored, steps > 1, index++, count);
  }
  return round;
}

template <class Backend>
void DomainCourse<Backend>::start(Schedule schedule, const Domain<Backend>& domain,
                                  std::int64_t steps, StreamView<Backend> stream) {
  const Way& chosen = way(schedule);
  if (domain.blocks().size() > 1 && (chosen.courses.empty() || analysis_.first_fused > 1))
    stepper_->prepare(domain.blocks());
  chosen.constants->start(stream);
  chosen.constants->finish(stream);
  for (const bool next : {false, true}) {
    if (!chosen.wide) break;
    chosen.beyond_grid->start(next, false, stream);
    chosen.beyond_grid->finish(stream);
  }
  for (const auto& [course, block] : std::views::zip(chosen.courses, domain.blocks()))
    course.start(schedule, chosen.wide ? block.wide() : block, steps, stream);
}

template <class Backend>
void DomainCourse<Backend>::list_step(const Way& way, const Domain<Backend>& domain,
                                      StreamView<Backend> stream) {
  const auto run = [&](Part part) {
    for (std::size_t k = 1; k <= scheme_.size(); ++k)
      stepper_->run_kernel(k % scheme_.size(), domain, part, stream);
  };
  const Exchange<Backend>& exchange = way.single->exchange;
  const bool overlaps = domain.ranks().size() > 1;
  exchange.start(stream);
  if (overlaps) run(Part::inner);
  exchange.finish(stream);
  run(overlaps ? Part::outer : Part::all);
}

template <class Backend>
void DomainCourse<Backend>::pass(const Way& way, const Round& round, const Domain<Backend>& domain,
                                 const Leg& leg, StreamView<Backend> stream) {
  round.exchange.start(leg.ahead > 0, leg.images_stored, stream);
  const std::span<const FaceImages> images = round.exchange.face_images();
  const auto run = [&](const std::vector<Piece>& pieces) {
    int lanes = 1;
    for (const Piece& piece : pieces) lanes = std::max(lanes, piece.tiles.lanes);
    lanes_.spread(pieces.size(), lanes, stream, [&](std::size_t k, StreamView<Backend> lane) {
      Piece piece = pieces[k];
      piece.tiles.steps = leg.steps;
      const BlockState& block = *domain.blocks()[piece.block].state();
      way.courses[piece.block].pass(way.wide ? *block.wide : block, leg.ahead, piece.tiles,
                                    piece.stored,
                                    leg.stores_images ? images[piece.block] : FaceImages{}, lane);
    });
  };
  run(round.early);
  round.exchange.finish(stream);
  for (std::size_t k = 1; k < analysis_.first_fused; ++k)
    stepper_->run_kernel(k, domain, Part::all, stream);
  run(round.late);
}

template <class Backend>
void DomainCourse<Backend>::take(Schedule schedule, const Domain<Backend>& domain,
                                 std::int64_t steps, StreamView<Backend> stream) {
  const Way& chosen = way(schedule);
  Leg leg;
  std::int64_t left = steps;
  const auto take_pass = [&](int length, int ahead) {
    left -= length;
    leg = {.steps = length,
           .ahead = ahead,
           .images_stored = leg.stores_images,
           .stores_images = chosen.several->with_images && left >= length};
    pass(chosen, *chosen.several, domain, leg, stream);
  };
  const std::int64_t singles =
      take_passes<Backend>(steps, chosen.steps, take_pass, [&] { domain.end_step(); });
  for (std::int64_t k = 0; k < singles; ++k) {
    if (chosen.courses.empty()) {
      list_step(chosen, domain, stream);
    } else {
      pass(chosen, *chosen.single, domain, {}, stream);
    }
    domain.end_step();
  }
}

template class DomainCourse<Cpu>;
#if LIMEN_HAS_GPU
template class DomainCourse<Gpu>;
#endif

}  // namespace limen::detail
