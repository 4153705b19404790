// Finds the block that holds a global cell, in code on either back end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <limen/grid/block.hpp>
#include <limen/grid/staging.hpp>

namespace limen::detail {

/// One block's part of a field.
struct Piece {
  Box cells;  ///< Global.
  void* origin;
  Strides stride;
  std::int64_t cells_before;  ///< Of the earlier pieces.

  template <class T>
  [[nodiscard]] LIMEN_INLINE T& at(Cell cell, int component) const {
    return static_cast<T*>(origin)[stride.to(cell - cells.begin, component)];
  }
};

/// The blocks' faces cut the grid into boxes, each of which has one owner or none.
struct Pieces {
  const Piece* all;
  int count;
  Array<const int*, 3> cuts;  ///< Ascending, from 0.
  Box boxes;
  const std::int32_t* owners;  ///< One more than the piece's index; 0 for none.

  [[nodiscard]] LIMEN_INLINE Cell box_of(Cell cell) const {
    Cell box;
    for (int axis = 0; axis < 3; ++axis) {
      for (int end = boxes.end[axis]; end - box[axis] > 1;) {
        const int middle = (box[axis] + end) / 2;
        (cuts[axis][middle] <= cell[axis] ? box[axis] : end) = middle;
      }
    }
    return box;
  }

  /// Null if no block holds the cell, which lies in the grid. `likely` is tried first.
  [[nodiscard]] LIMEN_INLINE const Piece* find(Cell cell, const Piece* likely = nullptr) const {
    if (likely != nullptr && likely->cells.contains(cell)) return likely;
    const std::int32_t owner = owners[boxes.index_of(box_of(cell))];
    return owner == 0 ? nullptr : all + (owner - 1);
  }

  /// The piece that holds a cell, of those of all pieces counted in a row.
  [[nodiscard]] LIMEN_INLINE const Piece& holding(std::int64_t index) const {
    int found = 0;
    for (int end = count; end - found > 1;) {
      const int middle = (found + end) / 2;
      (all[middle].cells_before <= index ? found : end) = middle;
    }
    return all[found];
  }
};

template <class Backend>
class PieceTable {
 public:
  explicit PieceTable(const std::vector<Block<Backend>>& blocks)
      : blocks_(blocks), pieces_(blocks.size()) {
    Array<std::vector<int>, 3> cuts;
    Pieces on_host{};
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<int>& own = cuts[axis] = {0};
      for (const Block<Backend>& block : blocks) {
        own.insert(own.end(), {cells_of(block).begin[axis], cells_of(block).end[axis]});
      }
      std::sort(own.begin(), own.end());
      own.erase(std::unique(own.begin(), own.end()), own.end());
      cuts_[axis] = to_backend<Backend>(own);
      on_host.cuts[axis] = own.data();
      on_host.boxes.end[axis] = static_cast<int>(own.size());
    }
    boxes_ = on_host.boxes;

    std::vector<std::int32_t> owners(static_cast<std::size_t>(boxes_.count()));
    std::int32_t owner = 0;
    for (const Block<Backend>& block : blocks) {
      ++owner;
      const Box cells = cells_of(block);
      for_each_cell({on_host.box_of(cells.begin), on_host.box_of(cells.end)}, [&](Cell box) {
        owners[static_cast<std::size_t>(boxes_.index_of(box))] = owner;
      });
      cell_count_ += cells.count();
    }
    owners_ = to_backend<Backend>(owners);
  }

  [[nodiscard]] const std::vector<Block<Backend>>& blocks() const { return blocks_; }
  [[nodiscard]] std::int64_t cell_count() const { return cell_count_; }

  /// The field's current arrays, for work on `stream` up to the next call.
  template <class T>
  Pieces of(const Field<T>& field, StreamView<Backend> stream) {
    std::vector<Piece> pieces;
    std::int64_t before = 0;
    for (const Block<Backend>& block : blocks_) {
      const FieldView<T> view = block.view(field);
      pieces.push_back({cells_of(block), view.origin, view.stride, before});
      before += block.interior().count();
    }
    copy(pieces_.data(), pieces.data(), pieces.size(), stream);
    return {pieces_.data(),
            static_cast<int>(pieces.size()),
            {{cuts_[0].data(), cuts_[1].data(), cuts_[2].data()}},
            boxes_,
            owners_.data()};
  }

 private:
  static Box cells_of(const Block<Backend>& block) {
    return block.interior().moved(block.geometry().origin);
  }

  std::vector<Block<Backend>> blocks_;
  Buffer<Piece, Backend> pieces_;
  Array<Buffer<int, Backend>, 3> cuts_;
  Box boxes_;
  Buffer<std::int32_t, Backend> owners_;
  std::int64_t cell_count_ = 0;
};

}  // namespace limen::detail
