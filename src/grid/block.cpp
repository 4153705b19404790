// Makes blocks, and allocates or adopts their fields.
#include <limen/grid/block.hpp>

#include <utility>

#include <limen/device/error.hpp>
#include <limen/device/memory.hpp>

namespace limen {

namespace {

constexpr double most_field_bytes = 0x1p56;

std::int64_t rounded_up(std::int64_t n, std::int64_t unit) { return (n + unit - 1) / unit * unit; }

/// The boundary in bytes on which each row's first interior cell starts. Warps then write whole
/// sectors, and on long rows of floats whole lines, unless streaming in place is to save memory.
int row_alignment(const Geometry& geometry, const StoredField& field, bool on_gpu) {
  // Tiles of doubles are 3% faster without.
  const bool gains = field.streaming == Streaming::pull && field.element->bytes == 4;
  const bool long_rows = std::int64_t{geometry.size.x} * field.element_bytes() >= 1024;
  return on_gpu && long_rows && gains ? 128 : 64;
}

Geometry geometry_of(Extent extent, const BlockOptions& options) {
  Geometry geometry{extent.size, extent.dimensions, options.origin, options.grid, {}};
  if (extent.dimensions == 2 &&
      (options.origin.z != 0 || options.grid.z > 1 || options.periodic[2])) {
    throw Error("a 2D block has no z axis, but its origin, grid or periodic axes name one");
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = extent.size[axis];
    const int origin = options.origin[axis];
    if (cells < 1 || origin < 0 || cells > most_cells_per_axis - origin) {
      throw Error("a block of size " + to_string(extent.size) + " at " + to_string(options.origin) +
                  " needs at least one cell per axis, within coordinates 0 to 2^30");
    }
    int& grid = geometry.grid[axis];
    if (grid == 0) grid = origin + cells;
    if (grid < origin + cells) {
      throw Error("a block of size " + to_string(extent.size) + " at " + to_string(options.origin) +
                  " leaves its grid of size " + to_string(options.grid));
    }
    if (options.periodic[static_cast<std::size_t>(axis)]) geometry.period[axis] = grid;
  }
  return geometry;
}

void check_shape(const BlockState& block, const StoredField& field) {
  const auto refuse = [&](const std::string& cause) { block.refuse(field.name, cause); };
  if (field.components < 1) refuse("needs at least one component");
  if (field.ghost < 0 || field.ghost > most_ghost_layers) {
    refuse("needs 0 to " + std::to_string(most_ghost_layers) + " ghost layers");
  }
  const Cell n = block.geometry.with_ghosts(field.ghost).size();
  if (1.0 * field.element_bytes() * field.components * n.x * n.y * n.z > most_field_bytes) {
    refuse("is larger than any memory");
  }
  if (field.lattice == Stencil{}) {
    if (field.streaming != Streaming::pull) refuse("needs a lattice to stream in place");
    return;
  }
  const std::string lattice = to_string(field.lattice);
  if (field.lattice.dimensions != block.geometry.dimensions) {
    refuse("is on " + lattice + ", but the block is " + std::to_string(block.geometry.dimensions) +
           "D");
  }
  if (field.components != field.lattice.size) {
    refuse("has " + std::to_string(field.components) + " components, which do not fit " + lattice);
  }
  if (field.streaming != Streaming::pull && field.ghost < 1) {
    refuse("needs a ghost layer to stream in place");
  }
}

}  // namespace

template <class Backend>
Block<Backend>::Block(Extent extent, const BlockOptions& options)
    : state_(std::make_shared<BlockState>()) {
  state_->geometry = geometry_of(extent, options);
}

template <class Backend>
void Block<Backend>::allocate(const std::string& name, const Element& element,
                              const FieldOptions& options) {
  const bool populations = options.lattice != Stencil{};
  StoredField field;
  field.name = name;
  field.element = &element;
  field.ghost = options.ghost;
  field.components =
      populations && options.components == 1 ? options.lattice.size : options.components;
  field.lattice = options.lattice;
  field.streaming = options.streaming;
  check_shape(*state_, field);
  field.halo = options.streaming == Streaming::pull ? state_->halo : 0;
  field.ghost += field.halo;

  // A row's west ghost cells end the row before, so that padding is paid once.
  const Box box = geometry().with_ghosts(field.ghost);
  const Cell n = box.size();
  constexpr bool on_gpu = std::is_same_v<Backend, Gpu>;
  const std::int64_t unit = row_alignment(geometry(), field, on_gpu) / field.element_bytes();
  const bool planar = options.layout == Layout::planar;
  Strides& stride = field.stride;
  stride.x = planar ? 1 : field.components;
  stride.y = rounded_up(n.x * stride.x, unit);
  stride.z = stride.y * n.y;
  // An odd number of lines apart, a cell's components do not crowd into few sets of a CPU's cache.
  const std::int64_t lines = stride.z * n.z / unit;
  const std::int64_t volume = (on_gpu ? lines : lines | 1) * unit;
  stride.component = planar ? volume : 1;
  const std::int64_t lead = rounded_up(field.ghost * stride.x, unit);
  const std::int64_t array = lead + volume * (planar ? field.components : 1);
  const std::int64_t first = lead - stride.to({0, box.begin.y, box.begin.z});

  const bool two = options.streaming == Streaming::pull && (options.next || populations);
  const auto memory = std::make_shared<Buffer<std::byte, Backend>>(
      static_cast<std::size_t>((two ? 2 : 1) * array * field.element_bytes()));
  field.origins[0] = memory->data() + first * field.element_bytes();
  if (two) field.origins[1] = field.origins[0] + array * field.element_bytes();
  field.memory = memory;
  state_->insert(field);
  if (field.halo == 0) return;

  const Cell shift = state_->wide->geometry.origin - geometry().origin;
  for (std::byte*& origin : field.origins) {
    if (origin != nullptr) origin += stride.to(shift) * field.element_bytes();
  }
  field.ghost -= std::exchange(field.halo, 0);
  state_->wide->insert(std::move(field));
}

template <class Backend>
void Block<Backend>::borrow(StoredField field, Cell size) {
  const auto refuse = [&](const std::string& cause) { state_->refuse(field.name, cause); };
  if (geometry().dimensions == 2) {
    if (size.z == 0) size.z = 1;
    field.stride.z = 0;
  }
  if (size != geometry().size) refuse("is given a view of size " + to_string(size));
  if (field.origins[0] == nullptr) refuse("is given a null pointer");
  if (field.has_next() && field.streaming != Streaming::pull) {
    refuse("streams in place, and so takes no second array");
  }
  for (const std::byte* origin : field.origins) {
    if (origin != nullptr && !reachable_from<Backend>(origin)) {
      refuse(std::is_same_v<Backend, Gpu> ? "is given host memory, which GPU kernels cannot reach"
                                          : "is given GPU memory, which CPU kernels cannot reach");
    }
  }
  check_shape(*state_, field);
  state_->insert(std::move(field));
}

template class Block<Cpu>;
#if LIMEN_HAS_GPU
template class Block<Gpu>;
#endif

}  // namespace limen
