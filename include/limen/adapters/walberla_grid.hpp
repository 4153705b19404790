// waLBerla's blocks and fields as limen's, through the names of their members alone.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/grid/block.hpp>

namespace limen {

/// A view of a `GhostLayerField`, `FlagField` or `GPUField`, until its data pointers are swapped.
template <class WalberlaField>
auto view_of_walberla(WalberlaField& field) {
  return FieldView<std::remove_pointer_t<decltype(field.dataAt(0, 0, 0, 0))>>{
      field.dataAt(0, 0, 0, 0),
      {static_cast<int>(field.xSize()), static_cast<int>(field.ySize()),
       static_cast<int>(field.zSize())},
      static_cast<int>(field.nrOfGhostLayers()),
      static_cast<int>(field.fSize()),
      {field.xStride(), field.yStride(), field.zStride(), field.fStride()}};
}

/// Gives each block of a `StructuredBlockStorage` a `Block` over the same memory. A handle.
template <class Backend, class Storage>
class WalberlaGrid {
 public:
  using IBlock = std::remove_reference_t<decltype(*std::declval<Storage&>().begin())>;

  /// 2D kernels need `dimensions` to be 2, and blocks of one cell along z.
  explicit WalberlaGrid(std::shared_ptr<Storage> storage, int dimensions = 3)
      : state_(std::make_shared<State>(State{std::move(storage), dimensions, {}, {}})) {
    if (!state_->storage) throw Error("a WalberlaGrid is given no block storage");
    if (dimensions != 2 && dimensions != 3) throw Error("a WalberlaGrid has 2 or 3 dimensions");
  }

  /// Names the field that each block keeps under `id`.
  template <class WalberlaField, class Id>
  Field<typename WalberlaField::value_type> field(const std::string& name, Id id) {
    return add<WalberlaField>(name, id, std::optional<Id>());
  }
  /// The same for sweeps that write `.next`, which is the field under `next_id`.
  template <class WalberlaField, class Id>
  Field<typename WalberlaField::value_type> field(const std::string& name, Id id, Id next_id) {
    return add<WalberlaField>(name, id, std::optional(next_id));
  }

  /// The block, with views of where its fields' data lie now.
  [[nodiscard]] const Block<Backend>& block(IBlock* given) const {
    Block<Backend>& own = bare_block(given);
    for (const auto& [name, field] : state_->fields) field.adopt(*given, own);
    return own;
  }
  /// The same, but quicker: only these fields are current.
  [[nodiscard]] const Block<Backend>& block(IBlock* given,
                                            std::span<const std::string* const> names) const {
    Block<Backend>& own = bare_block(given);
    for (const std::string* name : names) {
      const auto found = state_->fields.find(*name);
      if (found == state_->fields.end()) throw Error("the grid has no field '" + *name + "'");
      found->second.adopt(*given, own);
    }
    return own;
  }
  /// Those of this process.
  [[nodiscard]] std::vector<Block<Backend>> blocks() const {
    std::vector<Block<Backend>> all;
    for (IBlock& each : storage()) all.push_back(block(&each));
    return all;
  }

  /// Swaps the data of each field with that of its `next_id`, and counts the step.
  void end_step(IBlock* given) const {
    bare_block(given).end_step();
    for (const auto& [name, field] : state_->fields) field.swap(*given);
  }
  /// The same as a sweep of the time loop.
  [[nodiscard]] auto end_step_sweep() const {
    return [grid = *this](IBlock* given) { grid.end_step(given); };
  }

  [[nodiscard]] Storage& storage() const { return *state_->storage; }

  /// The block's data under `id`. Throws if it has none.
  template <class Data, class Id>
  static Data& data(IBlock& given, const Id& id, std::string_view what) {
    Data* found = given.template getData<Data>(id);
    if (found == nullptr) throw Error("a waLBerla block has no data for " + std::string(what));
    return *found;
  }

 private:
  struct NamedField {
    std::function<void(IBlock&, Block<Backend>&)> adopt;
    std::function<void(IBlock&)> swap;
  };
  struct State {
    std::shared_ptr<Storage> storage;
    int dimensions;
    std::map<std::string, NamedField> fields;
    std::unordered_map<const IBlock*, Block<Backend>> blocks;
  };

  template <class WalberlaField, class Id>
  Field<typename WalberlaField::value_type> add(const std::string& name, Id id,
                                                std::optional<Id> next_id) {
    const auto find = [what = "field '" + name + "'"](IBlock& given, Id which) -> auto& {
      return data<WalberlaField>(given, which, what);
    };
    const auto adopt = [=](IBlock& given, Block<Backend>& own) {
      const auto view = view_of_walberla(find(given, id));
      const auto next = next_id ? view_of_walberla(find(given, *next_id)) : view;
      if (next.size != view.size || next.ghost != view.ghost ||
          next.components != view.components || next.stride != view.stride) {
        own.state()->refuse(name, "has a .next of another shape or layout");
      }
      own.adopt(name, view, {.next = next_id ? next.origin : nullptr});
    };
    const auto swap = [=](IBlock& given) {
      if (next_id) find(given, id).swapDataPointers(find(given, *next_id));
    };
    if (!state_->fields.emplace(name, NamedField{adopt, swap}).second) {
      throw Error("the grid has a field '" + name + "' already");
    }
    return Field<typename WalberlaField::value_type>(name);
  }

  /// Load balancing may give an old block's address to a new one, which then starts unbound.
  Block<Backend>& bare_block(IBlock* given) const {
    if (given == nullptr) throw Error("a waLBerla block is a null pointer");
    const auto& cells = storage().getBlockCellBB(*given);
    const auto& all = storage().getDomainCellBB(storage().getLevel(*given));
    const Cell origin{cells.xMin() - all.xMin(), cells.yMin() - all.yMin(),
                      cells.zMin() - all.zMin()};
    const Cell size = size_of(cells);
    const Cell grid = size_of(all);

    const auto known = state_->blocks.find(given);
    if (known != state_->blocks.end()) {
      const Geometry& was = known->second.geometry();
      if (was.origin == origin && was.size == size && was.grid == grid) return known->second;
    }
    const bool flat = state_->dimensions == 2;
    if (flat && grid.z != 1) throw Error("a 2D grid has one cell along z, not " + to_string(grid));
    const Block<Backend> made(
        flat ? Extent(size.x, size.y) : Extent(size),
        {origin,
         grid,
         {storage().isXPeriodic(), storage().isYPeriodic(), !flat && storage().isZPeriodic()}});
    return state_->blocks.insert_or_assign(given, made).first->second;
  }

  template <class CellInterval>
  static Cell size_of(const CellInterval& cells) {
    return {static_cast<int>(cells.xSize()), static_cast<int>(cells.ySize()),
            static_cast<int>(cells.zSize())};
  }

  std::shared_ptr<State> state_;
};

}  // namespace limen
