#include <numeric>
#include <vector>

#include "indices.hpp"
#include "scene.hpp"

namespace limen::benchmark {
namespace {

using std::int64_t;

template <class Backend>
void paint_spheres(const Flags<Backend>& flags, const Flag& flag, Sphere sphere, int period) {
  const FieldView<std::uint8_t> cells = flags.view();
  const std::uint8_t value = flags.value_of(flag);
  parallel_for(StreamView<Backend>{}, indices_of(flags.geometry().interior()),
               [=] LIMEN_HOST_DEVICE(int64_t x, int64_t y, int64_t z) {
                 const Cell cell = cell_of(x, y, z);
                 if (sphere.power(wrapped(cell, {period, period, period})) < 0) cells(cell) = value;
               });
}

LIMEN_INLINE bool names_cells(Record record) {
  return record == Record::cell || record == Record::cell_of_one;
}

/// Counts the records of one row of cells and, once `words` is set, writes them.
struct RowLister {
  FieldView<std::uint8_t> flags;
  std::uint8_t own;    ///< The flag of the cell that a record names.
  std::uint8_t other;  ///< That of the link's other end.
  Box box;
  Stencil stencil;
  Record record;
  Sphere obstacle;
  int64_t* rows;  ///< Each row's count, then its first record.
  std::int32_t* words = nullptr;

  [[nodiscard]] LIMEN_INLINE int length() const {
    return stencil.dimensions + (record == Record::link ? 1 : 2);
  }

  LIMEN_INLINE void operator()(int64_t row) const {
    int64_t next = words == nullptr ? 0 : rows[row];
    for (Cell cell = box.cell_at(row * box.size().x); cell.x < box.end.x; ++cell.x) {
      if (flags(cell) != own) continue;
      for (int d = 1; d < stencil.size; ++d) {
        if (flags(cell + stencil.offset(d)) != other) continue;
        if (words != nullptr) write(words + next * length(), cell, d);
        ++next;
        if (names_cells(record)) break;
      }
    }
    if (words == nullptr) rows[row] = next;
  }

  LIMEN_INLINE void write(std::int32_t* to, Cell cell, int direction) const {
    for (int axis = 0; axis < stencil.dimensions; ++axis) *to++ = cell[axis] + 1;
    *to++ = direction;
    if (record == Record::link) return;
    const Cell c = stencil.offset(direction);
    float payload = record == Record::cell ? wall_value(cell) : 1;
    if (record == Record::curved_link) {
      payload = static_cast<float>(obstacle.distance({cell + c, direction, c}));
    }
    __builtin_memcpy(to, &payload, sizeof payload);
  }
};

}  // namespace

template <class Backend>
Scene<Backend>::Scene(const Block<Backend>& block, Shape shape) : flags(block) {
  flags.set(fluid);
  if (shape == Shape::open) return;
  // Walls come last, to own the edges.
  std::vector<Side> walls{Side::south};
  if (block.geometry().dimensions == 3) walls.insert(walls.end(), {Side::bottom, Side::top});
  if (shape == Shape::cavity) {
    flags.set(moving, Side::north);
  } else {
    walls.push_back(Side::north);
  }
  if (shape == Shape::obstacle) {
    flags.set(moving, Side::west);
    flags.set(outflow, Side::east);
    paint_spheres(flags, body, Sphere::obstacle_in(block.size()), 0);
  } else if (shape != Shape::channel) {
    walls.insert(walls.end(), {Side::west, Side::east});
  }
  const double height = block.geometry().dimensions == 3 ? 10 : 0;
  if (shape == Shape::spheres) paint_spheres(flags, wall, {{10, 10, height}, 8}, 20);
  for (const Side side : walls) flags.set(wall, side);
}

template <class Backend>
PeerList<Backend> Scene<Backend>::peer_list(const Flag& boundary, Stencil stencil,
                                            Record record) const {
  const bool cells = names_cells(record);
  const Box box = flags.geometry().with_ghosts(cells ? 1 : 0);
  const int64_t row_count = box.count() / box.size().x;
  std::vector<int64_t> first(static_cast<std::size_t>(row_count) + 1);
  Buffer<int64_t, Backend> rows(first.size());
  RowLister lister{.flags = flags.view(),
                   .own = flags.value_of(cells ? boundary : fluid),
                   .other = flags.value_of(cells ? fluid : boundary),
                   .box = box,
                   .stencil = stencil,
                   .record = record,
                   .obstacle = Sphere::obstacle_in(flags.geometry().size),
                   .rows = rows.data()};
  parallel_for(StreamView<Backend>{}, row_count, lister);
  limen::copy(first.data(), rows.data(), first.size());
  std::exclusive_scan(first.begin(), first.end(), first.begin(), int64_t{0});
  limen::copy(rows.data(), first.data(), first.size());

  const auto words = static_cast<std::size_t>(first.back() * lister.length());
  PeerList<Backend> list{Buffer<std::int32_t, Backend>(words), first.back()};
  lister.words = list.words.data();
  parallel_for(StreamView<Backend>{}, row_count, lister);
  StreamView<Backend>{}.synchronize();
  return list;
}

template class Scene<Cpu>;
#if LIMEN_HAS_GPU
template class Scene<Gpu>;
#endif

}  // namespace limen::benchmark
