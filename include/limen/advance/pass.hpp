// One fused pass over a block, and the part of a scheme that its generated .cpp and .cu compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include <limen/advance/cell_maps.hpp>
#include <limen/advance/fusion.hpp>
#include <limen/domain/face_images.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen {

namespace detail {

/// What a pass is to cover.
struct TileRequest {
  Geometry geometry;  ///< Its size is that of the cells to store.
  bool several_steps = false;
  bool marked = false;     ///< The pass will have MarkedCells.
  int side_by_side = 1;    ///< How many such passes share the device.
  bool late = false;       ///< It is among the last of many, whose end all wait for.
  bool one_array = false;  ///< Its boundaries and their map allow Tiles::one_array.
};

inline constexpr int most_lanes = 8;

/// How a pass is cut up.
struct Tiles {
  int steps = 0;  ///< 0 if the device has no room for a tile.
  int rows = 1;   ///< Of threads in a GPU tile, or of cells in a CPU tile.
  int chunk = 1;  ///< The planes that one tile marches through.
  Cell count{1, 1, 1};
  /// A GPU takes so many columns of tiles through all planes, before it starts on the next ones.
  int band = 1;
  /// By how many planes a band's first column is cut lower than its last.
  int skew = 0;
  /// So that the pass does not end with the slow tiles where two boundaries meet.
  bool last_row_first = false;
  std::size_t shared_bytes = 0;
  /// So many such passes keep a GPU busy. More at once would push their halos out of its cache.
  int lanes = most_lanes;
  /// The CPU takes pairs of steps within the first array, which halves what its caches must hold.
  bool one_array = false;
};

/// What a pass is, whatever its kernels.
struct PassShape {
  Tiles tiles;
  Cell size;
  Box stored;   ///< The cells whose results a GPU stores. A CPU takes them all.
  Cell period;  ///< Along the axes that the pass itself wraps.
  bool in_place = false;
  bool padded = false;  ///< The aligned vector around a ghost cell may be read.
  LinkMap map;
  HeldCells held;
  MarkedCells marked;
  FaceImages images;  ///< Which a lattice Boltzmann tile on a GPU stores too.
};

/// What the kernels' objects give to a pass.
class PassMembers {
 public:
  struct Found {
    Rows rows;
    PayloadArrays payloads;
  };

  /// Fills in the Job and the parameters of one kernel.
  virtual Found locate(std::size_t index, void* job, double* parameters) const = 0;

 protected:
  ~PassMembers() = default;
};

/// Kernel 0 is the sweep.
template <class Spec, std::size_t I>
using KernelOf = std::tuple_element_t<I, typename Spec::Kernels>;
template <class Spec>
inline constexpr std::size_t kernel_count = std::tuple_size_v<typename Spec::Kernels>;

template <class Spec, class Number>
inline constexpr Evolution evolution = evolution_of(facts_of<KernelOf<Spec, 0>, Number>);
template <class Spec, class Number, std::size_t I>
inline constexpr LinkUse link_use =
    link_use_of(facts_of<KernelOf<Spec, I>, Number>, evolution<Spec, Number>.lattice);

template <class Spec, class Number, std::size_t I>
struct Member {
  Job<KernelOf<Spec, I>> job{};
  PayloadArrays payloads;
  ConstantsOf<KernelOf<Spec, I>, Number> constants{};
};

template <class Spec, class Number, class Indices = std::make_index_sequence<kernel_count<Spec>>>
struct Pass;

template <class Spec, class Number, std::size_t... I>
struct Pass<Spec, Number, std::index_sequence<I...>> : PassShape, Member<Spec, Number, I>... {
  static constexpr bool timed = (KernelOf<Spec, I>::traits.timed || ...);

  Rows rows = Rows::strided;

  template <std::size_t K>
  [[nodiscard]] LIMEN_INLINE const Member<Spec, Number, K>& member() const {
    return *this;
  }
  template <std::size_t K>
  [[nodiscard]] LIMEN_INLINE Member<Spec, Number, K>& member() {
    return *this;
  }

  /// For a step of the pass, counted from 0.
  template <std::size_t K>
  [[nodiscard]] LIMEN_INLINE decltype(auto) constants_at(int step) const {
    return later<KernelOf<Spec, K>>(member<K>().constants, step);
  }

  void fill(const PassMembers& members, Clock clock) {
    const auto take = [&]<std::size_t K>(Member<Spec, Number, K>& own) {
      Array<double, parameter_count<KernelOf<Spec, K>>> parameters{};
      const PassMembers::Found found = members.locate(K, &own.job, parameters.begin());
      if (K == 0) rows = found.rows;
      own.payloads = found.payloads;
      own.constants = constants_from<KernelOf<Spec, K>, Number>(parameters.begin(), clock);
    };
    (take(member<I>()), ...);
  }
  /// Makes a later step its first.
  void skip(int steps) { ((member<I>().constants = constants_at<I>(steps)), ...); }
};

/// Specialised by cpu.hpp and gpu.hpp.
template <class Backend>
struct PassLoops;

}  // namespace detail

template <class Spec, class Number, class Backend>
struct SchemeExecutor {
  /// For one step a pass, or for as many as suit the scheme.
  static detail::Tiles tiles(const detail::TileRequest& request);
  static void run(const detail::PassShape& shape, const detail::PassMembers& members, Clock clock,
                  StreamView<Backend> stream);
};

}  // namespace limen
