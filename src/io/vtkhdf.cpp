// Writes VTKHDF image data: one array of points for each field, into which each rank puts its rows.
#include <limen/io/vtkhdf.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <limen/device/error.hpp>

#include "attributes.hpp"
#include "pieces.hpp"
#include "shared_file.hpp"

namespace limen::detail {

namespace {

using hdf5::Handle;

constexpr const char* mask_name = "domain";

/// A field as VTK takes it: halves are floats, and a complex number is two components.
struct PointArray {
  std::string name;
  hid_t type;
  int components;
  int bytes;  ///< Of one component.

  [[nodiscard]] int point_bytes() const { return components * bytes; }
};

PointArray array_of(const StoredField& field) {
  const Element& element = *field.element;
  const hid_t type = &element == &element_of<std::int32_t> ? H5T_NATIVE_INT32
                     : element.bytes == 8                  ? H5T_NATIVE_DOUBLE
                                                           : H5T_NATIVE_FLOAT;
  return {field.name, type, field.components * element.parts, std::max(element.bytes, 4)};
}

/// VTK expects no axis along which the image has one layer.
std::vector<hsize_t> shape_in_file(Cell n, int components) {
  std::vector<hsize_t> shape;
  for (const int layers : {n.z, n.y, n.x}) {
    if (layers > 1) shape.push_back(static_cast<hsize_t>(layers));
  }
  if (shape.empty()) shape.push_back(1);
  if (components > 1) shape.push_back(static_cast<hsize_t>(components));
  return shape;
}

void check_options(const ImageOptions& options) {
  if (!(options.spacing > 0) || !std::isfinite(options.spacing)) {
    throw Error("the spacing must be finite and above 0");
  }
  if (!std::ranges::all_of(options.origin, [](double x) { return std::isfinite(x); })) {
    throw Error("the origin must be finite");
  }
}

std::vector<std::uint64_t> lay_out(hid_t file, const AnyBlocks& blocks,
                                   const std::vector<PointArray>& arrays,
                                   const ImageOptions& options) {
  const Cell n = blocks.region.size();
  const double h = options.spacing;
  const auto [x, y, z] = options.origin;
  const Cell first = blocks.region.begin;
  const Handle image = hdf5::make_group(file, "VTKHDF");
  hdf5::set(image, "Version", {1, 0});
  hdf5::set_text(image, "Type", "ImageData");
  hdf5::set(image, "WholeExtent", {0, n.x - 1, 0, n.y - 1, 0, n.z - 1});
  hdf5::set_reals(image, "Origin", {x + h * first.x, y + h * first.y, z + h * first.z});
  hdf5::set_reals(image, "Spacing", {h, h, h});
  hdf5::set_reals(image, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});

  std::vector<std::uint64_t> offsets;
  const Handle points = hdf5::make_group(image, "PointData");
  for (const PointArray& array : arrays) {
    reserve_dataset(points, array.name, array.type, shape_in_file(n, array.components), offsets);
  }
  reserve_dataset(hdf5::make_group(image, "FieldData"), "step", H5T_NATIVE_INT64, {1}, offsets);
  return offsets;
}

template <std::size_t Bytes>
void spread(std::span<const std::byte> values, std::byte* to, std::size_t stride) {
  for (std::size_t i = 0; i < values.size(); i += Bytes, to += stride) {
    std::memcpy(to, &values[i], Bytes);
  }
}

void spread_halves(std::span<const std::byte> values, std::byte* to, std::size_t stride) {
  for (std::size_t i = 0; i < values.size(); i += sizeof(Half), to += stride) {
    Half half{};
    std::memcpy(&half.bits, &values[i], sizeof half);
    const auto wide = static_cast<float>(half);
    std::memcpy(to, &wide, sizeof wide);
  }
}

/// Writes the points of one block, a slab at a time.
class BlockWriter {
 public:
  BlockWriter(const AnyBlocks& blocks, const BlockState& block, const CellSet* shown,
              const WriteAt& write)
      : blocks_(blocks), block_(block), shown_(shown), write_(write) {}

  /// With `shown`, the last array is the mask.
  void write(const std::vector<PointArray>& arrays, const std::vector<std::uint64_t>& offsets) {
    const int widest = std::ranges::max(arrays, {}, &PointArray::point_bytes).point_bytes();
    const std::size_t fields = arrays.size() - (shown_ != nullptr ? 1 : 0);
    for (const Box slab : slabs_of(block_.geometry.interior(), widest)) {
      if (shown_ != nullptr) {
        mask_ = flags_in(blocks_, shown_->flags, slab);
        for (std::uint8_t& flag : mask_) flag = shown_->values.contains(flag) ? 1 : 0;
        write_rows(offsets[fields], slab, std::as_bytes(std::span(mask_)));
      }
      for (std::size_t i = 0; i < fields; ++i) {
        collect(arrays[i], slab);
        write_rows(offsets[i], slab, points_);
      }
    }
  }

 private:
  /// Puts a cell's components side by side.
  void collect(const PointArray& array, Box slab) {
    const StoredField& field = block_.find(array.name);
    const auto cells = static_cast<std::size_t>(slab.count());
    const auto stride = static_cast<std::size_t>(array.point_bytes());
    const int bytes = field.element_bytes();
    const auto put = bytes == 2   ? spread_halves
                     : bytes == 4 ? spread<4>
                     : bytes == 8 ? spread<8>
                                  : spread<16>;
    values_.resize(cells * static_cast<std::size_t>(bytes));
    points_.resize(cells * stride);
    for (int k = 0; k < field.components; ++k) {
      copy_cells(blocks_, block_, field, k, slab, values_.data(), Towards::host);
      put(values_, points_.data() + k * field.element->parts * array.bytes, stride);
    }
    for (std::size_t i = 0; i < mask_.size(); ++i) {
      if (mask_[i] == 0) std::memset(&points_[i * stride], 0, stride);
    }
  }

  /// Rows that follow each other in the file go in one call.
  void write_rows(std::uint64_t array, Box slab, std::span<const std::byte> points) const {
    const Box cells = slab.moved(block_.geometry.origin);
    const Cell n = cells.size();
    const Cell whole = blocks_.region.size();
    const std::int64_t run = n.x < whole.x   ? n.x
                             : n.y < whole.y ? std::int64_t{n.x} * n.y
                                             : cells.count();
    const auto point_bytes = static_cast<std::int64_t>(points.size()) / cells.count();
    for (std::int64_t i = 0; i < cells.count(); i += run) {
      const std::int64_t at = blocks_.region.index_of(cells.cell_at(i)) * point_bytes;
      write_(array + static_cast<std::uint64_t>(at),
             points.subspan(static_cast<std::size_t>(i * point_bytes),
                            static_cast<std::size_t>(run * point_bytes)));
    }
  }

  const AnyBlocks& blocks_;
  const BlockState& block_;
  const CellSet* shown_;
  const WriteAt& write_;
  std::vector<std::uint8_t> mask_;
  std::vector<std::byte> values_;
  std::vector<std::byte> points_;
};

}  // namespace

void write_vtkhdf(const std::filesystem::path& path, const AnyBlocks& blocks,
                  const std::vector<AnyField>& fields, const std::vector<CellSet>* shown,
                  const ImageOptions& options) {
  explained(blocks.ranks, "cannot write " + path.string(), [&] {
    check_fields(blocks, fields);
    check_options(options);
    if (shown != nullptr && std::ranges::contains(fields, mask_name, &AnyField::name)) {
      throw Error(std::string("the name '") + mask_name + "' is taken by the array of the flags");
    }
  });
  std::vector<PointArray> arrays;
  arrays.reserve(fields.size() + 1);
  for (const AnyField& field : fields) arrays.push_back(array_of(blocks.first().find(field.name)));
  if (shown != nullptr) arrays.push_back({mask_name, H5T_NATIVE_UINT8, 1, 1});
  std::uint64_t bytes = 0;
  for (const PointArray& array : arrays) {
    bytes += static_cast<std::uint64_t>(blocks.region.count() * array.point_bytes()) +
             dataset_overhead_bytes;
  }

  const auto fill = [&](const std::vector<std::uint64_t>& offsets, const WriteAt& write) {
    if (blocks.ranks.rank() == 0)
      write(offsets.back(), std::as_bytes(std::span(&blocks.first().step, 1)));
    for (std::size_t i = 0; i < blocks.blocks.size(); ++i) {
      BlockWriter(blocks, *blocks.blocks[i], shown != nullptr ? &(*shown)[i] : nullptr, write)
          .write(arrays, offsets);
    }
  };
  write_shared_file(
      blocks.ranks, path,
      {bytes, [&](hid_t file) { return lay_out(file, blocks, arrays, options); }, fill});
}

}  // namespace limen::detail
