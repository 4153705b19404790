// An example that takes time steps: its ranks, blocks and files.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <limen/advance/plan.hpp>
#include <limen/device/error.hpp>
#include <limen/io/vtkhdf.hpp>

#include "common/example.hpp"
#include "common/picture.hpp"

namespace limen::example {

inline constexpr bool has_io = LIMEN_EXAMPLE_IO != 0;

/// Adds --steps, --schedule, --blocks, --output, --checkpoint, --checkpoint-every and --restart.
/// Under a launcher such as mpirun, it runs on all ranks.
class Simulation : public Example {
 public:
  /// `usual_steps` says what happens without --steps.
  Simulation(const std::string& description, const std::string& usual_steps,
             std::string default_precision = "f32");

  template <class Backend>
  [[nodiscard]] Domain<Backend> domain(Extent extent, DomainOptions options = {}) const {
    options.ranks = ranks();
    options.blocks = blocks_;
    try {
      return Domain<Backend>(extent, options);
    } catch (const Error& refusal) {
      throw BadArgument(std::string("--blocks: ") + refusal.what());
    }
  }

  [[nodiscard]] bool has_steps() const { return steps_ >= 0; }
  [[nodiscard]] std::int64_t steps_or(std::int64_t usual) const {
    return has_steps() ? steps_ : usual;
  }
  [[nodiscard]] Schedule schedule() const { return schedule_; }

  [[nodiscard]] bool restarts() const { return !restart_.empty(); }
  [[nodiscard]] bool writes_checkpoints() const { return !checkpoint_.empty(); }
  /// 0 if there is one only at the end.
  [[nodiscard]] std::int64_t checkpoint_interval() const { return checkpoint_every_; }
  void save(const AnyBlocks& domain, const std::vector<AnyField>& state, const Report& notes) const;
  [[nodiscard]] Report load(const AnyBlocks& domain, const std::vector<AnyField>& state) const;
  [[noreturn]] void refuse_restart(const std::string& cause) const;

  /// Throws if --output or --checkpoint names the file that `option` reads.
  void protect(const std::string& option, const std::string& path) const;

  /// Does nothing without --output.
  template <class Backend>
  void write_output(const Domain<Backend>& domain, const std::vector<AnyField>& fields,
                    const DomainFlags<Backend>& flags, const AnyOf& shown,
                    const ImageOptions& options = {}) const {
    if constexpr (has_io) {
      if (!output_.empty()) write_vtkhdf(output_, domain, fields, flags, shown, options);
    }
  }

  /// Throws as `draw` would, so that a long run need not end without its results.
  void check_picture(const std::string& path) const;
  /// `write_picture` on rank 0.
  void draw(const std::string& path, Picture picture,
            const std::function<double(int, int)>& value) const;

 protected:
  Ranks join_ranks() override;
  void check_arguments() const override;

 private:
  std::int64_t steps_ = -1;
  Schedule schedule_ = Schedule::automatic;
  Cell blocks_ = DomainOptions{}.blocks;
  std::string output_;
  std::string checkpoint_;
  std::int64_t checkpoint_every_ = 0;
  std::string restart_;
};

}  // namespace limen::example
