// Runs a scheme's kernels, one by one or as a pass.
#include "stepper.hpp"

#include <algorithm>
#include <type_traits>

#include <limen/execute/bindings.hpp>

#include "../execute/sweep_planner.hpp"

namespace limen::detail {

namespace {

template <class Object>
Participant participant_of(const Object& object, const BlockState& block) {
  static_cast<void>(object.job_on(block));  // checks the fields
  return {object.field_use(), object.parameters(), object.planner().revision()};
}

template <class Backend>
class MembersOn final : public PassMembers {
 public:
  MembersOn(const Stepper<Backend>& stepper, const BlockState& block, bool odd)
      : stepper_(&stepper), block_(&block), odd_(odd) {}

  Found locate(std::size_t index, void* job, double* parameters) const override {
    if (index == 0) {
      stepper_->sweep.read_parameters(parameters);
      return {stepper_->sweep.locate(*block_, odd_, job), {}};
    }
    const auto& boundary = stepper_->boundaries[index - 1];
    boundary.read_parameters(parameters);
    return {boundary.locate(*block_, odd_, job), boundary.planner().of(*block_).payloads};
  }

 private:
  const Stepper<Backend>* stepper_;
  const BlockState* block_;
  bool odd_;
};

}  // namespace

template <class Backend>
Participants Stepper<Backend>::participants(const BlockState& block) const {
  Participants all;
  all.push_back(participant_of(sweep, block));
  for (const auto& boundary : boundaries) {
    Participant& one = all.emplace_back(participant_of(boundary, block));
    const Binding<Backend>& binding = boundary.planner().of(block);
    one.list_revision = binding.list_revision;
    one.entries = binding.list.entries();
    one.overhang = binding.list.overhang();
    one.from_records = binding.list.has_records();
    one.idle = one.entries.size() == 0;
    one.why_narrow = binding.why_narrow;
  }
  return all;
}

template <class Backend>
void Stepper<Backend>::run_kernel(std::size_t index, const Block<Backend>& block,
                                  StreamView<Backend> stream) const {
  index == 0 ? sweep.run(block, stream) : boundaries[index - 1].run(block, stream);
}

template <class Backend>
void Stepper<Backend>::run_kernel(std::size_t index, const Domain<Backend>& domain, Part part,
                                  StreamView<Backend> stream) const {
  index == 0 ? sweep.launch(domain, part, stream)
             : boundaries[index - 1].launch(domain, part, stream);
}

template <class Backend>
void Stepper<Backend>::prepare(Blocks<Backend> blocks) const {
  sweep.prepare(blocks);
  for (const auto& boundary : boundaries) boundary.prepare(blocks);
}

template <class Backend>
void Stepper<Backend>::run_pass(const BlockState& block, int ahead, const PassShape& shape,
                                StreamView<Backend> stream) const {
  const auto is_timed = [](const auto& object) { return object.facts().traits.timed; };
  const bool timed = is_timed(sweep) || std::ranges::any_of(boundaries, is_timed);
  const Clock clock = timed ? clock_of(block, std::is_same_v<Backend, Gpu>, ahead) : Clock{};
  scheme.run(shape, MembersOn(*this, block, block.odd != (ahead > 0)), clock, stream);
}

template struct Stepper<Cpu>;
#if LIMEN_HAS_GPU
template struct Stepper<Gpu>;
#endif

}  // namespace limen::detail
