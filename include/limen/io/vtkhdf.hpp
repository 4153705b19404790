// Fields as VTKHDF image data, for ParaView.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <vector>

#include <limen/grid/inspect.hpp>
#include <limen/io/any.hpp>

namespace limen {

/// Where the cells lie in space.
struct ImageOptions {
  std::array<double, 3> origin{};  ///< The centre of the grid's cell (0, 0, 0).
  double spacing = 1;
};

namespace detail {

/// `shown` is null, or selects the cells of each block.
void write_vtkhdf(const std::filesystem::path& path, const AnyBlocks& blocks,
                  const std::vector<AnyField>& fields, const std::vector<CellSet>* shown,
                  const ImageOptions& options);

}  // namespace detail

/// Writes a point for each cell of a Block or a Domain, after all work on the device. An earlier
/// file at `path` stays whole until the new one is complete and on disk.
inline void write_vtkhdf(const std::filesystem::path& path, const AnyBlocks& blocks,
                         const std::vector<AnyField>& fields, const ImageOptions& options = {}) {
  detail::write_vtkhdf(path, blocks, fields, nullptr, options);
}

/// The same with zeros in all but the `shown` cells, and an array "domain" that is 1 in those.
template <class Backend>
void write_vtkhdf(const std::filesystem::path& path, const Block<Backend>& block,
                  const std::vector<AnyField>& fields, const Flags<Backend>& flags,
                  const AnyOf& shown, const ImageOptions& options = {}) {
  const std::vector cells{detail::cells_with(block, flags, shown)};
  detail::write_vtkhdf(path, block, fields, &cells, options);
}

template <class Backend>
void write_vtkhdf(const std::filesystem::path& path, const Domain<Backend>& domain,
                  const std::vector<AnyField>& fields, const DomainFlags<Backend>& flags,
                  const AnyOf& shown, const ImageOptions& options = {}) {
  std::vector<detail::CellSet> cells;
  domain.ranks().together([&] {
    for (std::size_t i = 0; i < domain.blocks().size(); ++i) {
      cells.push_back(detail::cells_with(domain.blocks()[i], flags.of(i), shown));
    }
  });
  detail::write_vtkhdf(path, domain, fields, &cells, options);
}

}  // namespace limen
