// The class behind every generated boundary.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <limen/execute/any_boundary.hpp>
#include <limen/execute/payloads.hpp>

namespace limen {

namespace detail {

/// Not the concept of <ranges>, which every kernel's file would take a fifth longer to read.
template <class Range>
concept Contiguous = requires(const Range& range) { std::span(range); };

template <class Kernel, class Real>
auto payload_type() {
  if constexpr (Kernel::traits.payloads > 0) {
    return typename Kernel::template Payload<Real>{};
  } else {
    return Nothing{};
  }
}

}  // namespace detail

/// A kernel over the links between domain and boundary cells.
///
/// Where a function takes `payload`, that is one `Payload` for all links, a function from `Link` to
/// one, or a range of them in the order of `links`. A number serves for a payload of one number.
template <class Kernel, class Number, class Backend>
class Boundary : public detail::Typed<Kernel, Number, Backend, detail::AnyBoundary<Backend>> {
  using Real = limen::Real<Number>;
  static constexpr std::size_t numbers = Kernel::traits.payloads;

 public:
  using Payload = decltype(detail::payload_type<Kernel, Real>());
  using typename Boundary::Typed::Sums;

  /// Enough ghost layers for any geometry. `bind` refuses a field that has too few for its own.
  static constexpr int ghost_width = [] {
    int reach = 0;
    for (const auto& slot : detail::slot_facts<Kernel, Number>) reach = larger(reach, slot.reach);
    if (Kernel::traits.kind == Kind::mean) return reach + 2;
    return lists_ghost_links(Kernel::traits) ? reach + 1 : larger(reach, 1);
  }();

  explicit Boundary(typename Kernel::template Arguments<Number> arguments)
      : Boundary::Typed(std::move(arguments)) {}

  /// Lists the links between the selected cells, in place of the block's earlier list.
  template <class Source = Payload>
  void bind(const Block<Backend>& block, const Flags<Backend>& flags, const Selection& selection,
            const Source& payload) {
    this->bind_links(block, flags, selection, source_of(payload), false)();
  }
  void bind(const Block<Backend>& block, const Flags<Backend>& flags, const Selection& selection) {
    bind(block, flags, selection, detail::Nothing{});
  }

  /// The same on each block. A function is also asked about links in the halo around a block.
  template <class Source = Payload>
  void bind(const Domain<Backend>& domain, const DomainFlags<Backend>& flags,
            const Selection& selection, const Source& payload) {
    static_assert(!detail::Contiguous<Source>, "a range of payloads serves one block");
    this->change_all(domain, [&](const Block<Backend>& block, std::size_t k) {
      return this->bind_links(block, flags.of(k), selection, source_of(payload), true);
    });
  }
  void bind(const Domain<Backend>& domain, const DomainFlags<Backend>& flags,
            const Selection& selection) {
    bind(domain, flags, selection, detail::Nothing{});
  }

  /// The predicate takes global cells, ghost cells too. The grid's other cells are the domain.
  template <class Source = Payload>
  void bind(const Block<Backend>& block, const std::function<bool(Cell)>& is_boundary,
            const Source& payload) {
    this->bind_links(block, is_boundary, source_of(payload), false)();
  }
  void bind(const Block<Backend>& block, const std::function<bool(Cell)>& is_boundary) {
    bind(block, is_boundary, detail::Nothing{});
  }
  template <class Source = Payload>
  void bind(const Domain<Backend>& domain, const std::function<bool(Cell)>& is_boundary,
            const Source& payload) {
    static_assert(!detail::Contiguous<Source>, "a range of payloads serves one block");
    this->change_all(domain, [&](const Block<Backend>& block, std::size_t /*k*/) {
      return this->bind_links(block, is_boundary, source_of(payload), true);
    });
  }
  void bind(const Domain<Backend>& domain, const std::function<bool(Cell)>& is_boundary) {
    bind(domain, is_boundary, detail::Nothing{});
  }

  /// Takes a solver's index vector, on the host: int32 x, y, z (no z in 2D), dir, then the payload.
  template <detail::Contiguous Range>
  void bind(const Block<Backend>& block, const Range& records, Naming naming) {
    const Records given = records_of(records, naming);
    const std::size_t offset = detail::payload_offset(this->facts(), given.record_size, true);
    const auto in_record = [&](std::size_t index, const Link* /*link*/) {
      return reals_at(&given.bytes[index * given.record_size + offset]);
    };
    this->bind_records(block, given, {writer(in_record), false, given.size()})();
  }
  /// The same with records that hold no payload.
  template <detail::Contiguous Range, class Source = Payload>
  void bind(const Block<Backend>& block, const Range& records, Naming naming,
            const Source& payload) {
    const Records given = records_of(records, naming);
    detail::payload_offset(this->facts(), given.record_size, false);
    this->bind_records(block, given, source_of(payload))();
  }

  /// Sets new payloads on the same list, after all work on the device.
  template <class Source = Payload>
  void update(const Block<Backend>& block, const Source& payload) {
    this->update_payloads(block, source_of(payload), false)();
  }
  template <class Source = Payload>
  void update(const Domain<Backend>& domain, const Source& payload) {
    static_assert(!detail::Contiguous<Source>, "a range of payloads serves one block");
    this->change_all(domain, [&](const Block<Backend>& block, std::size_t /*k*/) {
      return this->update_payloads(block, source_of(payload), true);
    });
  }

  /// Valid until the block is bound again.
  [[nodiscard]] Payloads<Real> payloads(const Block<Backend>& block) {
    static_assert(numbers > 0, "this boundary has no payload");
    return {this->payloads_per_entry(block), this->entries(block), block.geometry(),
            Kernel::traits};
  }

  /// The sums of each body, up to the highest label.
  [[nodiscard]] std::vector<Sums> measure_each(const Block<Backend>& block,
                                               StreamView<Backend> stream = {}) const {
    return measure_each(Blocks<Backend>(&block, 1), stream);
  }
  [[nodiscard]] std::vector<Sums> measure_each(Blocks<Backend> blocks,
                                               StreamView<Backend> stream = {}) const {
    return by_body(this->sums(blocks, true, stream));
  }
  [[nodiscard]] std::vector<Sums> measure_each(const Domain<Backend>& domain,
                                               StreamView<Backend> stream = {}) const {
    return by_body(this->sums(domain, true, stream));
  }

 protected:
  template <class Source>
  static detail::PayloadSource source_of([[maybe_unused]] const Source& source) {
    if constexpr (std::is_same_v<Source, detail::Nothing>) {
      return {};
    } else if constexpr (std::invocable<const Source&, Place>) {
      const auto ask = [&](std::size_t /*index*/, const Link* link) {
        if constexpr (is_cell_list<Kernel>) {
          return reals_of(source(link->cell));
        } else {
          return reals_of(source(*link));
        }
      };
      return {writer(ask), false, {}};
    } else if constexpr (detail::Contiguous<Source>) {
      const auto in_range = [&](std::size_t index, const Link* /*link*/) {
        return reals_of(std::span(source)[index]);
      };
      return {writer(in_range), false, std::span(source).size()};
    } else {
      const auto same = [&](std::size_t /*index*/, const Link* /*link*/) {
        return reals_of(source);
      };
      return {writer(same), true, {}};
    }
  }

 private:
  /// What a payload's function takes.
  using Place = std::conditional_t<is_cell_list<Kernel>, Cell, Link>;

  static std::vector<Sums> by_body(const std::vector<double>& values) {
    std::vector<Sums> all(values.size() / Kernel::traits.sums);
    for (std::size_t k = 0; k < all.size(); ++k)
      all[k] = Boundary::sums_at(&values[k * Kernel::traits.sums]);
    return all;
  }

  template <class Range>
  static Records records_of(const Range& records, Naming naming) {
    using Record = typename decltype(std::span(records))::value_type;
    static_assert(std::is_trivially_copyable_v<Record>, "a record is plain data");
    return {std::as_bytes(std::span(records)), sizeof(Record), naming};
  }

  /// Answers requests with `reals(index, link)`, which so becomes the body of a loop.
  template <class Reals>
  static auto writer(const Reals& reals) {
    return [reals](const detail::PayloadRequest& request) {
      const auto [first, count, links, to, stride] = request;
      for (std::size_t k = 0; k < count; ++k) {
        const Array<Real, numbers> own = reals(first + k, links == nullptr ? links : links + k);
        for (std::size_t n = 0; n != own.size(); ++n)
          static_cast<Real*>(to)[n * stride + k] = own[n];
      }
    };
  }

  static Array<Real, numbers> reals_at(const void* payload) {
    Array<Real, numbers> reals{};
    std::memcpy(&reals, payload, numbers * sizeof(Real));
    return reals;
  }
  template <class Value>
  static Array<Real, numbers> reals_of(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      static_assert(numbers == 1, "a number serves only for a payload of one number");
      return {{static_cast<Real>(value)}};
    } else {
      static_assert(std::is_same_v<Value, Payload>,
                    "expected this boundary's Payload, or a number");
      return reals_at(&value);
    }
  }
};

}  // namespace limen
