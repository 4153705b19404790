// The CPU's threads. Only the library uses OpenMP, so callers need no compiler flag to get it.
#pragma once

#include <cstdint>

namespace limen {

/// The calling thread's number in the open parallel region; 0 outside one.
int thread_index();

/// The threads in the open parallel region; outside one, those that a new region would have.
int thread_count();

/// The threads of the open parallel region: limen's, or the caller's own `omp parallel`.
/// A loop over a Team is shared among them, so every one must call it. It ends in a barrier.
struct Team {};

namespace detail {

/// A reference to a callable, which unlike std::function never allocates.
template <class... Arguments>
class Callback {
 public:
  template <class Function>
  explicit Callback(const Function& function)
      : function_(&function), call_([](const void* target, Arguments... arguments) {
          (*static_cast<const Function*>(target))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(function_, arguments...); }

 private:
  const void* function_;
  void (*call_)(const void*, Arguments...);
};

/// Takes one thread's share, [begin, end), of a loop.
using Share = Callback<std::int64_t, std::int64_t>;

void share_among_new_threads(std::int64_t count, Share share);
void share_among_team(std::int64_t count, Share share) noexcept;
void run_region(Callback<Team> body);
void run_critical(Callback<> body);

}  // namespace detail

/// Runs `body(Team)` once on each thread, so that several loops can share one region.
template <class Body>
void parallel_region(const Body& body) {
  detail::run_region(detail::Callback<Team>(body));
}

/// Runs `body()` while no other thread is in a critical section.
template <class Body>
void critical(const Body& body) {
  detail::run_critical(detail::Callback<>(body));
}

}  // namespace limen
