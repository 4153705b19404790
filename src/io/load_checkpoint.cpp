// Reads a checkpoint: the ranks check all of it, and only then does each take its cells.
#include <limen/io/checkpoint.hpp>

#include <limen/device/error.hpp>

#include "checkpoint_format.hpp"
#include "shared_file.hpp"

namespace limen {

namespace {

using namespace detail;
using hdf5::Handle;

/// Runs `read`, whose failure can only mean that the file is damaged in `place`.
template <class Read>
auto or_damaged(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error("it is damaged in " + place + ": " + error.what());
  }
}

Handle open_dataset(hid_t group, const std::string& name) {
  return {H5Dopen2(group, name.c_str(), H5P_DEFAULT), "cannot open the dataset " + name};
}

/// A dataset of items that each fill one row, or one element, of `type`.
template <class Item>
std::vector<Item> read_table(hid_t dataset, hid_t type) {
  const std::vector<hsize_t> shape = hdf5::shape_of(dataset);
  hsize_t bytes = H5Tget_size(type);
  for (const hsize_t size : shape) bytes *= size;
  if (bytes % sizeof(Item) != 0 || bytes != H5Dget_storage_size(dataset)) {
    throw Error("a table has the wrong size");
  }
  std::vector<Item> items(bytes / sizeof(Item));
  if (bytes > 0) hdf5::read(dataset, std::vector<hsize_t>(shape.size()), shape, type, items.data());
  return items;
}

template <class Item>
std::vector<Item> read_checked(hid_t group, const std::string& name, hid_t type) {
  const Handle dataset = open_dataset(group, name);
  std::vector<Item> items = read_table<Item>(dataset, type);
  if (crc_of(std::as_bytes(std::span(items))) != hdf5::integers(dataset, "crc32", 1)[0]) {
    throw Error("the checksum of " + name + " is wrong");
  }
  return items;
}

std::string read_text(hid_t file, const std::string& name) {
  const auto text =
      or_damaged("its header", [&] { return read_checked<char>(file, name, H5T_NATIVE_UINT8); });
  return {text.begin(), text.end()};
}

struct Header {
  std::int64_t step;
  int dimensions;
  Cell grid;
  Cell period;
  Box region;
};

Header read_header(hid_t file) {
  const auto number = [&](const char* name) { return hdf5::integers(file, name, 1)[0]; };
  const auto cell = [&](const char* name) {
    const hdf5::Integers n = hdf5::integers(file, name, 3);
    return Cell{static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
  };
  const bool named = hdf5::check(H5Aexists(file, "format"), "it is damaged in its header") > 0;
  if (!named ||
      or_damaged("its header", [&] { return hdf5::text(file, "format"); }) != checkpoint_format) {
    throw Error("it is not a limen checkpoint");
  }
  const std::int64_t version = or_damaged("its header", [&] { return number("version"); });
  hdf5::require_version(version, checkpoint_version);
  return or_damaged("its header", [&] {
    const Header header{number("step"),
                        static_cast<int>(number("dimensions")),
                        cell("grid"),
                        cell("period"),
                        {cell("begin"), cell("end")}};
    if (header.step < 0) throw Error("its step is negative");
    return header;
  });
}

void require_same(const std::string& what, const std::string& found, const std::string& wanted) {
  if (found != wanted) {
    throw Error(what + " is " + found + " in the file, but " + wanted + " in this run");
  }
}

void require_same_grid(const Header& header, const AnyBlocks& blocks) {
  const auto size = [](Cell n, int dimensions) {
    return std::to_string(n.x) + "x" + std::to_string(n.y) +
           (dimensions == 3 ? "x" + std::to_string(n.z) : "");
  };
  const Geometry& own = blocks.first().geometry;
  require_same("the grid", size(header.grid, header.dimensions), size(own.grid, own.dimensions));
  require_same("the period", to_string(header.period), to_string(own.period));
  if (common(header.region, blocks.region).count() != blocks.region.count()) {
    throw Error("it holds only the cells from " + to_string(header.region.begin) + " up to " +
                to_string(header.region.end));
  }
}

std::string describe(const std::string& type, std::int64_t components, Stencil lattice) {
  return std::to_string(components) + " x " + type +
         (lattice == Stencil{} ? "" : " on " + to_string(lattice));
}

/// The periods, counted from the grid's own, into which some of the cells reach.
Box periods_under(Box cells, Cell period) {
  Box periods{{}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (period[axis] == 0) continue;
    const auto holding = [p = period[axis]](int i) { return i < 0 ? (i + 1) / p - 1 : i / p; };
    periods.begin[axis] = holding(cells.begin[axis]);
    periods.end[axis] = holding(cells.end[axis] - 1) + 1;
  }
  return periods;
}

/// One field's part of the file.
class StoredPieces {
 public:
  StoredPieces(hid_t file, const StoredField& field)
      : field_(field), type_(hdf5::type_of(*field.element)), group_(open_group(file)) {
    const std::string found = or_damaged(label(), [&] {
      boxes_ = read_checked<Box>(group_, "boxes", H5T_NATIVE_INT32);
      crcs_ = read_table<std::uint32_t>(open_dataset(group_, "crc32"), H5T_NATIVE_UINT32);
      if (crcs_.size() != boxes_.size()) throw Error("it has the wrong number of checksums");
      const hdf5::Integers lattice = hdf5::integers(group_, "lattice", 2);
      return describe(hdf5::text(group_, "type"), hdf5::integers(group_, "components", 1)[0],
                      {static_cast<int>(lattice[0]), static_cast<int>(lattice[1])});
    });
    require_same(label(), found, describe(field.element->name, field_.components, field.lattice));
  }

  /// Checks this rank's share of the pieces.
  void verify(const Ranks& ranks) {
    const auto stride = static_cast<std::size_t>(ranks.size());
    for (auto i = static_cast<std::size_t>(ranks.rank()); i < boxes_.size(); i += stride) {
      or_damaged(label(), [&] { verify_piece(i); });
    }
  }

  /// Sets each cell, ghost cells too, of which the file has a periodic image.
  void copy_to(const AnyBlocks& blocks, const BlockState& block, Cell period) {
    const StoredField& field = block.find(field_.name);
    const Box local = block.geometry.with_ghosts(field.ghost);
    for_each_cell(periods_under(local.moved(block.geometry.origin), period), [&](Cell n) {
      const Cell to_file =
          block.geometry.origin - Cell{n.x * period.x, n.y * period.y, n.z * period.z};
      for (std::size_t i = 0; i < boxes_.size(); ++i) {
        const Box cells = common(boxes_[i], local.moved(to_file));
        if (cells.count() == 0) continue;
        const Handle piece = open_dataset(group_, std::to_string(i));
        for (int k = 0; k < field_.components; ++k) {
          // In-place streaming has no room for the populations that leave the outermost cells.
          const Box room = local.moved(to_file - field.place(k, block.odd).shift);
          for (const Box slab : slabs_of(common(cells, room), field_.element_bytes())) {
            read_slab(piece, boxes_[i], k, slab);
            copy_cells(blocks, block, field, k, slab.moved(-to_file), values_.data(),
                       Towards::field);
          }
        }
      }
    });
  }

 private:
  [[nodiscard]] std::string label() const { return "field '" + field_.name + "'"; }

  [[nodiscard]] Handle open_group(hid_t file) const {
    const std::string damaged = "it is damaged in " + label();
    const Handle fields(H5Gopen2(file, "fields", H5P_DEFAULT), damaged);
    if (hdf5::check(H5Lexists(fields, field_.name.c_str(), H5P_DEFAULT), damaged) == 0) {
      throw Error("it has no " + label());
    }
    return {H5Gopen2(fields, field_.name.c_str(), H5P_DEFAULT), damaged};
  }

  void verify_piece(std::size_t i) {
    const Box box = boxes_[i];
    const std::string cells =
        "the cells from " + to_string(box.begin) + " up to " + to_string(box.end);
    const Handle piece = open_dataset(group_, std::to_string(i));
    if (hdf5::shape_of(piece) != piece_axes(field_.components, box.size())) {
      throw Error(cells + " have the wrong shape");
    }
    std::uint32_t crc = 0;
    for (int k = 0; k < field_.components; ++k) {
      for (const Box slab : slabs_of(box, field_.element_bytes())) {
        read_slab(piece, box, k, slab);
        crc = crc_of(values_, crc);
      }
    }
    if (crc != crcs_[i]) throw Error("the checksum of " + cells + " is wrong");
  }

  void read_slab(hid_t piece, Box box, int component, Box slab) {
    values_.resize(static_cast<std::size_t>(slab.count() * field_.element_bytes()));
    hdf5::read(piece, piece_axes(component, slab.begin - box.begin), piece_axes(1, slab.size()),
               type_, values_.data());
  }

  const StoredField& field_;  ///< Of the first block.
  Handle type_;
  Handle group_;
  std::vector<Box> boxes_;
  std::vector<std::uint32_t> crcs_;
  std::vector<std::byte> values_;
};

}  // namespace

std::string load_checkpoint(const std::filesystem::path& path, const AnyBlocks& blocks,
                            const std::vector<AnyField>& fields, const std::string& setup) {
  const std::string context = "cannot restart from " + path.string();

  // The pieces keep the file open, so that it cannot be replaced between the two passes.
  std::vector<StoredPieces> stored;
  Header header{};
  std::string notes;
  explained(blocks.ranks, context, [&] {
    check_fields(blocks, fields);
    const Handle file = hdf5::open(path);
    header = read_header(file);
    require_same("the setup", "'" + read_text(file, "setup") + "'", "'" + setup + "'");
    require_same_grid(header, blocks);
    notes = read_text(file, "notes");
    for (const AnyField& field : fields) stored.emplace_back(file, blocks.first().find(field.name));
    for (StoredPieces& pieces : stored) pieces.verify(blocks.ranks);
  });

  for (BlockState* block : blocks.blocks) set_step(*block, header.step);
  explained(blocks.ranks, context, [&] {
    for (StoredPieces& pieces : stored) {
      for (const BlockState* block : blocks.blocks) {
        pieces.copy_to(blocks, *block, own_period(header.region, header.period));
      }
    }
  });
  return notes;
}

}  // namespace limen
