// Writes a checkpoint: one piece for each field and block.
#include <limen/io/checkpoint.hpp>

#include "checkpoint_format.hpp"
#include "shared_file.hpp"

namespace limen {

namespace {

using namespace detail;
using hdf5::Handle;

struct Piece {
  Box cells;  ///< Global.
  int rank;
};

/// A block's cells, and its ghost cells around the region, which may hold values. Those of a field
/// that streams in place never do.
Box cells_to_keep(const AnyBlocks& blocks, const BlockState& block, const StoredField& field) {
  const int ghost = field.streaming == Streaming::pull ? field.ghost - field.halo : 0;
  const Cell layers = block.geometry.layers(ghost);
  const Cell period = own_period(blocks.region, blocks.first().geometry.period);
  Box cells = block.geometry.interior().moved(block.geometry.origin);
  for (int axis = 0; axis < 3; ++axis) {
    if (period[axis] != 0) continue;
    if (cells.begin[axis] == blocks.region.begin[axis]) cells.begin[axis] -= layers[axis];
    if (cells.end[axis] == blocks.region.end[axis]) cells.end[axis] += layers[axis];
  }
  return cells;
}

/// A small dataset with its checksum.
template <class Item>
void write_checked(hid_t group, const char* name, hid_t type, const std::vector<hsize_t>& shape,
                   std::span<const Item> items) {
  const std::string what = std::string("cannot write ") + name;
  const Handle dataset(H5Dcreate2(group, name, type, hdf5::space_of(shape), H5P_DEFAULT,
                                  hdf5::timeless(H5P_DATASET_CREATE), H5P_DEFAULT),
                       what);
  if (!items.empty()) {
    hdf5::check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items.data()), what);
  }
  hdf5::set(dataset, "crc32", {crc_of(std::as_bytes(items))});
}

void write_header(hid_t file, const AnyBlocks& blocks, const CheckpointOptions& options) {
  const auto set_cell = [&](const char* name, Cell c) { hdf5::set(file, name, {c.x, c.y, c.z}); };
  hdf5::set_text(file, "format", checkpoint_format);
  hdf5::set(file, "version", {checkpoint_version});
  hdf5::set(file, "step", {blocks.first().step});
  hdf5::set(file, "dimensions", {blocks.first().geometry.dimensions});
  set_cell("grid", blocks.first().geometry.grid);
  set_cell("period", blocks.first().geometry.period);
  set_cell("begin", blocks.region.begin);
  set_cell("end", blocks.region.end);
  write_checked<char>(file, "setup", H5T_NATIVE_UINT8, {options.setup.size()}, options.setup);
  write_checked<char>(file, "notes", H5T_NATIVE_UINT8, {options.notes.size()}, options.notes);
}

/// One field's part of the file.
class SavedField {
 public:
  /// Collective.
  SavedField(const AnyBlocks& blocks, const AnyField& field)
      : blocks_(blocks), field_(blocks.first().find(field.name)) {
    for (const BlockState* block : blocks.blocks) {
      pieces_.push_back(
          {cells_to_keep(blocks, *block, block->find(field.name)), blocks.ranks.rank()});
    }
    pieces_ = gather_items(blocks.ranks, pieces_);
  }

  [[nodiscard]] std::size_t dataset_count() const { return 1 + pieces_.size(); }

  [[nodiscard]] std::uint64_t bytes() const {
    std::int64_t cells = 0;
    for (const Piece& piece : pieces_) cells += piece.cells.count();
    const int cell_bytes = field_.components * field_.element_bytes();
    return static_cast<std::uint64_t>(cells * cell_bytes) +
           dataset_count() * dataset_overhead_bytes;
  }

  /// Adds the offsets of the checksums, and then of each piece.
  void lay_out(hid_t fields, std::vector<std::uint64_t>& offsets) const {
    const Handle group = hdf5::make_group(fields, field_.name);
    hdf5::set_text(group, "type", field_.element->name);
    hdf5::set(group, "components", {field_.components});
    hdf5::set(group, "lattice", {field_.lattice.dimensions, field_.lattice.size});
    reserve_dataset(group, "crc32", H5T_NATIVE_UINT32, {pieces_.size()}, offsets);
    const Handle type = hdf5::type_of(*field_.element);
    std::vector<Box> boxes;
    for (const Piece& piece : pieces_) {
      reserve_dataset(group, std::to_string(boxes.size()), type,
                      piece_axes(field_.components, piece.cells.size()), offsets);
      boxes.push_back(piece.cells);
    }
    write_checked<Box>(group, "boxes", H5T_NATIVE_INT32, {boxes.size(), 6}, boxes);
  }

  void fill(const std::uint64_t* offsets, const WriteAt& write) const {
    auto block = blocks_.blocks.begin();
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      if (pieces_[i].rank != blocks_.ranks.rank()) continue;
      const std::uint32_t crc = write_piece(**block++, pieces_[i].cells, offsets[1 + i], write);
      write(offsets[0] + i * sizeof crc, std::as_bytes(std::span(&crc, 1)));
    }
  }

 private:
  [[nodiscard]] std::uint32_t write_piece(const BlockState& block, Box cells, std::uint64_t offset,
                                          const WriteAt& write) const {
    const StoredField& field = block.find(field_.name);
    const int bytes = field.element_bytes();
    std::uint32_t crc = 0;
    std::vector<std::byte> values;
    for (int component = 0; component < field.components; ++component) {
      for (const Box slab : slabs_of(cells.moved(-block.geometry.origin), bytes)) {
        values.resize(static_cast<std::size_t>(slab.count() * bytes));
        copy_cells(blocks_, block, field, component, slab, values.data(), Towards::host);
        crc = crc_of(values, crc);
        write(offset, values);
        offset += values.size();
      }
    }
    return crc;
  }

  const AnyBlocks& blocks_;
  const StoredField& field_;  ///< Of the first block.
  std::vector<Piece> pieces_;
};

}  // namespace

void save_checkpoint(const std::filesystem::path& path, const AnyBlocks& blocks,
                     const std::vector<AnyField>& fields, const CheckpointOptions& options) {
  explained(blocks.ranks, "cannot write " + path.string(), [&] { check_fields(blocks, fields); });
  std::vector<SavedField> saved;
  saved.reserve(fields.size());
  std::uint64_t bytes = options.setup.size() + options.notes.size();
  for (const AnyField& field : fields) bytes += saved.emplace_back(blocks, field).bytes();

  const auto lay_out = [&](hid_t file) {
    write_header(file, blocks, options);
    const Handle group = hdf5::make_group(file, "fields");
    std::vector<std::uint64_t> offsets;
    for (const SavedField& field : saved) field.lay_out(group, offsets);
    return offsets;
  };
  const auto fill = [&](const std::vector<std::uint64_t>& offsets, const WriteAt& write) {
    const std::uint64_t* next = offsets.data();
    for (const SavedField& field : saved) {
      field.fill(next, write);
      next += field.dataset_count();
    }
  };
  write_shared_file(blocks.ranks, path, {bytes, lay_out, fill});
}

}  // namespace limen
