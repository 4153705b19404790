// Gathers a box of a domain's field on every rank.
#include <limen/domain/fields.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

#include <limen/device/device.hpp>

#include "copies.hpp"

namespace limen::detail {

template <class Backend>
void gather(const Domain<Backend>& domain, const std::string& field, Box box, void* host) {
  const StoredField& first = domain.blocks().front().state()->find(field);
  const int element = first.element_bytes();
  const auto bytes = static_cast<std::size_t>(box.count() * first.components * element);
  std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t) + 1);
  Buffer<std::uint64_t, Backend> dense(words.size());

  const Partition& partition = domain.partition();
  const std::vector<std::size_t> own = partition.blocks_of(domain.ranks().rank());
  std::vector<Copy> copies;
  for (const Partition::Share& share : partition.shares(box)) {
    const auto index = static_cast<std::size_t>(std::ranges::find(own, share.block) - own.begin());
    for (int k = 0; index < own.size() && k < first.components; ++k) {
      const BlockState& block = *domain.blocks()[index].state();
      const std::int64_t at = k * box.count() + box.index_of(share.cells.begin + share.offset);
      copies.push_back({dense_array(reinterpret_cast<std::byte*>(dense.data()) + at * element,
                                    box.size(), element),
                        field_array(block, field, block.odd, k, share.cells.begin),
                        share.cells.size(), element});
    }
  }
  synchronize<Backend>();
  const Copies<Backend> launch(copies);
  launch.run({});
  copy(words.data(), dense.data(), words.size());
  domain.ranks().add(words);
  if (bytes > 0) std::memcpy(host, words.data(), bytes);
}

template void gather(const Domain<Cpu>&, const std::string&, Box, void*);
#if LIMEN_HAS_GPU
template void gather(const Domain<Gpu>&, const std::string&, Box, void*);
#endif

}  // namespace limen::detail
