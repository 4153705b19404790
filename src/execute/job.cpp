// Checks a kernel's fields and parameters, and finds their addresses.
#include <limen/execute/job.hpp>

#include <algorithm>
#include <sstream>
#include <string>

#include <limen/device/error.hpp>
#include <limen/grid/overlap.hpp>

namespace limen::detail {

namespace {

int ghost_layers_needed(const Facts& facts, const SlotFacts& slot, const StoredField& field,
                        Overhang overhang) {
  const Kind kind = facts.traits.kind;
  const int from = kind == Kind::cell ? overhang.outside : overhang.inside;
  int layers = from + slot.reach;
  if (field.streaming != Streaming::pull) layers = std::max(layers, from + slot.reach_in_place);
  if (slot.at_outside) layers = std::max({layers, overhang.outside, kind == Kind::link ? 1 : 0});
  return layers;
}

void check_field(const Facts& facts, const SlotFacts& slot, const BlockState& block,
                 const StoredField& field, Overhang overhang) {
  const SlotUse& use = slot.use;
  const auto refuse_as = [&](const std::string& cause) {
    block.refuse(field.name, cause + ", as argument '" + use.name + "'");
  };
  if (field.components != use.components) {
    refuse_as("has " + std::to_string(field.components) + " components but needs " +
              std::to_string(use.components));
  }
  if (field.streaming != Streaming::pull && use.lattice != field.lattice) {
    refuse_as("streams in place, and so cannot serve without its lattice");
  }
  if (use.next && !field.has_next()) refuse_as("needs a .next array");
  const int layers = ghost_layers_needed(facts, slot, field, overhang);
  // Lists go only as deep as the layers that were asked for.
  const int ghost = field.ghost - (facts.traits.kind == Kind::sweep ? field.halo : 0);
  if (layers > ghost) {
    refuse_as("has " + std::to_string(ghost) + " ghost layers but needs " + std::to_string(layers));
  }
}

/// `written` is one of the kernel's slots, and `other` is another.
void check_apart(const BlockState& block, bool odd, const SlotFacts& written,
                 const StoredField& target, const SlotFacts& other, const StoredField& field) {
  if (&target == &field && written.use.next != other.use.next) {
    if (field.streaming == Streaming::pull || (!other.written && other.pulls_only)) return;
    block.refuse(field.name,
                 "streams in place, so a sweep that writes its .next may only pull from it");
  }
  if (&target != &field && target.memory && field.memory) return;
  if (overlap(block.geometry, target, odd != written.use.next, field, odd != other.use.next)) {
    block.refuse(target.name, "is written as '" + std::string(written.use.name) +
                                  "', and shares memory with field '" + field.name + "' as '" +
                                  other.use.name + "'");
  }
}

Rows rows_in(const BlockState& block, const StoredField& field, const std::byte* origin) {
  if (field.stride.x != 1) return Rows::strided;
  // A field that the block owns has its rows padded.
  const std::int64_t row = field.memory ? 0 : block.geometry.size.x;
  const std::int64_t component = field.components > 1 ? field.stride.component : 0;
  const std::int64_t lengths =
      (row | component | field.stride.y | field.stride.z) * field.element_bytes();
  const bool aligned =
      lengths % vector_bytes == 0 && reinterpret_cast<std::uintptr_t>(origin) % vector_bytes == 0;
  return aligned ? Rows::aligned : Rows::contiguous;
}

Rows locate_slots(const Facts& facts, FieldNames names, const BlockState& block, bool odd,
                  Overhang overhang, SlotAddress* addresses, std::int64_t* places) {
  if (facts.traits.dimensions != 0 && facts.traits.dimensions != block.geometry.dimensions) {
    throw Error("it is " + std::to_string(facts.traits.dimensions) + "D, but " + block.label() +
                " is " + std::to_string(block.geometry.dimensions) + "D");
  }
  const auto field_in = [&](std::size_t s) -> const StoredField& {
    return block.find(*names[s], *facts.slots[s].element);
  };
  Rows rows = Rows::aligned;
  for (std::size_t s = 0; s < names.size(); ++s) {
    const SlotFacts& slot = facts.slots[s];
    const StoredField& field = field_in(s);
    check_field(facts, slot, block, field, overhang);
    for (std::size_t other = 0; slot.written && other < names.size(); ++other) {
      if (other != s) check_apart(block, odd, slot, field, facts.slots[other], field_in(other));
    }

    const bool parity = odd != slot.use.next;
    const Strides& stride = field.stride;
    const int parts = field.element->parts;
    addresses[s] = {
        field.origin(parity),
        {stride.x * parts, stride.y * parts, stride.z * parts, stride.component * parts}};
    for (int q = 0; q < slot.use.lattice.size; ++q) {
      const Place place = field.place(q, parity);
      *places++ = stride.to(place.shift, place.component);
    }
    rows = std::min(rows, rows_in(block, field, addresses[s].origin));
  }
  return rows;
}

}  // namespace

void refuse(const Facts& facts, const std::string& cause) {
  throw Error(facts.traits.name + (": " + cause));
}

void check_parameters(const Facts& facts, const double* values) {
  for (const ParameterUse& parameter : facts.parameters) {
    const double given = *values++;
    const double value = facts.real_bytes == 4 ? static_cast<float>(given) : given;
    if (value > parameter.above && value < parameter.below) continue;
    std::ostringstream cause;
    cause << "parameter '" << parameter.name << "' is " << value << ", but must lie in ("
          << parameter.above << ", " << parameter.below << ")";
    refuse(facts, cause.str());
  }
}

Rows locate(const Facts& facts, FieldNames fields, const BlockState& block, bool odd,
            Overhang overhang, SlotAddress* slots, std::int64_t* places) {
  try {
    return locate_slots(facts, fields, block, odd, overhang, slots, places);
  } catch (const Error& error) {
    refuse(facts, error.what());
  }
}

}  // namespace limen::detail
