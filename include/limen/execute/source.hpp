// What a launch gives its threads, to find each unit's block and work.
#pragma once

#include <cstdint>

#include <limen/execute/work.hpp>

namespace limen::detail {

template <class Kernel>
struct OneBlock {
  Job<Kernel> only_job;
  Units<Work<Kernel>> units;

  [[nodiscard]] LIMEN_INLINE const Job<Kernel>& job(std::uint32_t /*unit*/) const {
    return only_job;
  }
};

template <class Kernel>
struct ManyBlocks {
  const Job<Kernel>* jobs;
  UnitTables<Work<Kernel>> units;

  [[nodiscard]] LIMEN_INLINE const Job<Kernel>& job(std::uint32_t unit) const {
    return jobs[units.owners[unit].job];
  }
};

template <class Kernel>
OneBlock<Kernel> source_of(const Job<Kernel>* job, const Units<Work<Kernel>>& units) {
  return {*job, units};
}

template <class Kernel>
ManyBlocks<Kernel> source_of(const Job<Kernel>* jobs, const UnitTables<Work<Kernel>>& units) {
  return {jobs, units};
}

}  // namespace limen::detail
