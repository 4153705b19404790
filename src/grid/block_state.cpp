// A block's fields and steps.
#include <limen/grid/block_state.hpp>

#include <algorithm>
#include <utility>

#include <limen/device/error.hpp>
#include <limen/device/graph.hpp>
#include <limen/grid/overlap.hpp>

namespace limen {

namespace {

void count_step(const std::weak_ptr<BlockState>& weak, int by) {
  if (const auto block = weak.lock()) {
    block->odd = !block->odd;
    block->step += by;
    count_step(block->wide, by);
  }
}

bool same_view(const StoredField& a, const StoredField& b) {
  return a.element == b.element && a.ghost == b.ghost && a.components == b.components &&
         a.stride == b.stride && a.lattice == b.lattice && a.streaming == b.streaming &&
         a.origins == b.origins;
}

}  // namespace

const StoredField& BlockState::find(const std::string& name) const {
  const auto field = std::ranges::find(fields, name, &StoredField::name);
  if (field == fields.end()) throw Error(label() + " has no field '" + name + "'");
  return *field;
}

const StoredField& BlockState::find(const std::string& name, const Element& element) const {
  const StoredField& field = find(name);
  if (field.element != &element) {
    refuse(name, std::string("holds ") + field.element->name + ", not " + element.name);
  }
  return field;
}

void BlockState::insert(StoredField field) {
  if (field.stride.z == 0 && geometry.with_ghosts(field.ghost).size().z > 1) {
    refuse(field.name, "has no stride along z: a 2D array needs a block of {nx, ny}");
  }
  if (overlaps_itself(geometry, field)) {
    refuse(field.name, "has strides under which two of its values share memory");
  }
  if (field.streaming != Streaming::pull) {
    field.origins[1] = field.origins[0];
  } else if (field.has_next()) {
    if (overlap(geometry, field, false, field, true)) {
      refuse(field.name, "has one array as both itself and its .next");
    }
    if (odd) std::swap(field.origins[0], field.origins[1]);
  }

  const auto known = std::ranges::find(fields, field.name, &StoredField::name);
  if (known == fields.end()) {
    fields.push_back(std::move(field));
  } else if (known->memory || field.memory) {
    refuse(field.name, "exists already");
  } else if (!same_view(*known, field)) {
    *known = std::move(field);
    ++revision;
  }
}

std::string BlockState::label() const {
  const Cell n = geometry.size;
  return "block " + std::to_string(n.x) + "x" + std::to_string(n.y) +
         (geometry.dimensions == 3 ? "x" + std::to_string(n.z) : "") + " at " +
         to_string(geometry.origin);
}

void BlockState::refuse(std::string_view field, const std::string& cause) const {
  throw Error("field '" + std::string(field) + "' of " + label() + " " + cause);
}

void set_step(BlockState& block, std::int64_t step) {
  if (step < 0) throw Error(block.label() + " cannot be at step " + std::to_string(step));
  block.step = step;
  if (block.wide) block.wide->step = step;
}

void end_step(const std::shared_ptr<BlockState>& block) {
  const std::weak_ptr<BlockState> weak = block;
  count_step(weak, 1);
  if (Graph::capturing()) {
    Graph::record(
        {.replay = [weak] { count_step(weak, 1); }, .undo = [weak] { count_step(weak, -1); }});
  }
}

}  // namespace limen
