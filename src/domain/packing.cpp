// Gives each route its place in a message, and its addresses.
#include "packing.hpp"

#include <algorithm>
#include <ranges>
#include <type_traits>
#include <utility>

namespace limen::detail {

namespace {

constexpr int sector_bytes = 32;

/// A GPU reads a sector before it writes a part of it. So a copy across x goes on to the end of
/// the sector, through spare ghost cells and padding, where there are such.
Copy in_whole_sectors(Copy copy, const Route& route, const BlockState& source,
                      const BlockState& block) {
  const StoredField& field = block.find(route.field);
  const int cells = sector_bytes / copy.element;
  const int length = block.geometry.size.x;
  const bool west = route.to.end.x == 0;
  const bool padded = field.memory && field.stride.x == 1 && field.streaming == Streaming::pull &&
                      field.stride.y >= length + 2 * std::max(cells, field.ghost);
  if (!padded || (!west && (route.to.begin.x != length || length % cells != 0)) ||
      copy.size.x >= cells || source.geometry.size.x < cells)
    return copy;
  const std::int64_t back = west ? cells - copy.size.x : 0;
  copy.to.first -= back * copy.to.stride.x;
  copy.from.first -= back * copy.from.stride.x;
  copy.size.x = cells;
  return copy;
}

}  // namespace

template <class Backend>
Packing<Backend>::Packing(const Partition& partition, int rank, Blocks<Backend> blocks,
                          const Halo& halo, bool odd)
    : partition_(&partition),
      blocks_(blocks),
      odd_(odd),
      routes_(routes_of(partition, rank, halo, *blocks.front().state(), odd)),
      arrivals_(blocks.size()) {
  for (const std::size_t block : partition.blocks_of(rank))
    positions_.emplace(block, positions_.size());
  for (const Route& route : routes_) places_.push_back(reserve(route));
  for (const Block<Backend>& block : blocks) face_images_.push_back({block.interior()});
}

template <class Backend>
const BlockState* Packing<Backend>::own(std::size_t block) const {
  const auto found = positions_.find(block);
  return found == positions_.end() ? nullptr : blocks_[found->second].state().get();
}

template <class Backend>
std::size_t Packing<Backend>::reserve(const Route& route) {
  const std::int64_t bytes =
      route.to.count() * blocks_.front().state()->find(route.field).element_bytes();
  if (own(route.from_block) == nullptr) {
    arrivals_[positions_.at(route.to_block)].push_back(route.to);
    return receives_.reserve(partition_->owner(route.from_block), bytes);
  }
  if (own(route.to_block) == nullptr) {
    traffic_.sent_bytes += bytes;
    return sends_.reserve(partition_->owner(route.to_block), bytes);
  }
  traffic_.copied_bytes += bytes;
  return 0;
}

template <class Backend>
bool Packing<Backend>::take_as_images(const Route& route, const Copy& copy) {
  const BlockState& source = *own(route.from_block);
  const BlockState& target = *own(route.to_block);
  const Strides& from = source.find(route.field).stride;
  const Strides& to = target.find(route.field).stride;
  if (from.y != to.y || from.z != to.z || from.component != to.component) return false;

  const Box interior = target.geometry.interior();
  for (int axis = 0; axis < 3; ++axis) {
    const bool below = route.to.end[axis] == 0;
    Box face = interior;
    face.begin[axis] = below ? route.to.begin[axis] : interior.end[axis];
    face.end[axis] = route.to.end[axis];
    const int layers = copy.size[axis];
    // A part of a sector would cost the kernel more than it costs the copy.
    const bool whole_sectors = axis > 0 || layers * copy.element == sector_bytes;
    if (face.begin != route.to.begin || face.end != route.to.end || !whole_sectors ||
        2 * layers > source.geometry.size[axis])
      continue;

    FaceImages& images = face_images_[positions_.at(route.from_block)];
    (below ? images.high : images.low)[axis] = reinterpret_cast<std::intptr_t>(copy.to.first) -
                                               reinterpret_cast<std::intptr_t>(copy.from.first);
    if (below) {
      images.inner.end[axis] =
          std::min(images.inner.end[axis], source.geometry.size[axis] - layers);
    } else {
      images.inner.begin[axis] = std::max(images.inner.begin[axis], layers);
    }
    return true;
  }
  return false;
}

template <class Backend>
void Packing<Backend>::use_buffers(std::byte* out, std::byte* in, bool with_images) {
  const std::vector<Message> sends = sends_.messages(out);
  const std::vector<Message> receives = receives_.messages(in);
  traffic_.messages = std::ssize(sends);
  std::vector<Copy> pack;
  std::vector<Copy> pack_but_images;
  std::vector<Copy> unpack;
  for (const auto& [route, place] : std::views::zip(routes_, places_)) {
    const int element = blocks_.front().state()->find(route.field).element_bytes();
    const auto array = [&](std::size_t block, Cell cell, const std::vector<Message>& messages) {
      if (const BlockState* state = own(block))
        return field_array(*state, route.field, odd_, route.component, cell);
      const auto message = std::ranges::find(messages, partition_->owner(block), &Message::rank);
      return dense_array(message->bytes.data() + place, route.to.size(), element);
    };
    const Copy copy{array(route.to_block, route.to.begin, sends),
                    array(route.from_block, route.from, receives), route.to.size(), element};
    const BlockState* const from = own(route.from_block);
    const BlockState* const to = own(route.to_block);
    const bool within_gpu = std::is_same_v<Backend, Gpu> && from != nullptr && to != nullptr;
    const Copy wide =
        within_gpu && !route.beyond_grid ? in_whole_sectors(copy, route, *from, *to) : copy;
    (from == nullptr ? unpack : pack).push_back(wide);
    if (with_images && from != nullptr && !(within_gpu && take_as_images(route, wide)))
      pack_but_images.push_back(wide);
  }
  pack_ = Copies<Backend>(pack);
  pack_but_images_ = Copies<Backend>(pack_but_images);
  unpack_ = Copies<Backend>(unpack);
  routes_ = std::vector<Route>();
}

template class Packing<Cpu>;
#if LIMEN_HAS_GPU
template class Packing<Gpu>;
#endif

}  // namespace limen::detail
