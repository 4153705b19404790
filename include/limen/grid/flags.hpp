// A flag field: which boundary, or the domain, owns each cell of a block.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include <limen/device/memory.hpp>
#include <limen/device/threads.hpp>
#include <limen/grid/block.hpp>

namespace limen {

/// Names a flag. One name serves every flag field that has added it.
class Flag {
 public:
  explicit Flag(std::string name) : name_(std::move(name)) {}
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

/// One flag, or several in braces.
class AnyOf {
 public:
  AnyOf(const Flag& flag) : flags_{flag} {}
  AnyOf(std::initializer_list<Flag> flags) : flags_(flags) {}
  AnyOf(std::vector<Flag> flags) : flags_(std::move(flags)) {}
  [[nodiscard]] const std::vector<Flag>& flags() const { return flags_; }

 private:
  std::vector<Flag> flags_;
};

/// The two ends of a link.
struct Selection {
  AnyOf boundary;
  AnyOf domain;
};

/// West is -x, south is -y, bottom is -z.
enum class Side : std::uint8_t { west, east, south, north, bottom, top };

/// A set of the values that a flag field holds.
struct FlagSet {
  Array<std::uint64_t, 4> bits{};

  [[nodiscard]] LIMEN_INLINE bool contains(std::uint8_t value) const {
    return (bits[value / 64U] >> (value % 64U) & 1U) != 0;
  }
};

/// A cell has one flag: the one that was set on it last. Cells start with none. Regions are given
/// in global coordinates, so the same calls serve every block of a grid.
template <class Backend>
class Flags {
 public:
  static constexpr int most_flags = 255;

  /// Has as many ghost layers as the block's widest field, and at least two.
  explicit Flags(const Block<Backend>& block);

  Flag add(const std::string& name);

  /// Sets the whole grid, without the ghost cells around it.
  void set(const Flag& flag);
  /// Sets the ghost cells beyond one side of the grid, edges and corners included.
  void set(const Flag& flag, Side side);
  void set(const Flag& flag, Box box);
  /// Asks about every cell, ghost cells included, on the calling thread.
  template <class Predicate>
    requires std::is_invocable_r_v<bool, Predicate&, Cell>
  void set(const Flag& flag, Predicate predicate) {
    const std::uint8_t value = value_of(flag);
    const auto paint = [&predicate, value](Cell first, int count, std::uint8_t* cells) {
      const std::uint8_t own = value;  // which no store can change
      for (int x = 0; x < count; ++x) cells[x] = predicate(first + Cell{x, 0, 0}) ? own : cells[x];
    };
    edit(Painter(paint));
  }

  /// The cells in the back end's memory, for kernels of your own, and what they hold for a flag.
  [[nodiscard]] FieldView<std::uint8_t> view() const;
  [[nodiscard]] std::uint8_t value_of(const Flag& flag) const;
  [[nodiscard]] FlagSet values_of(const AnyOf& flags) const;

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  /// Throws unless these flags cover just the block's cells.
  void require_cells_of(const BlockState& block) const;
  /// A copy for `block.wide()`.
  [[nodiscard]] Flags widened(const Block<Backend>& block) const;

 private:
  /// Takes the flags of some cells along x, from a global cell on.
  using Painter = detail::Callback<Cell, int, std::uint8_t*>;

  /// Passes all cells to `paint`, in order. If that throws, nothing has changed.
  void edit(Painter paint);

  Geometry geometry_;
  int ghost_ = 2;
  std::vector<std::string> names_;
  Buffer<std::uint8_t, Backend> cells_;
};

}  // namespace limen
