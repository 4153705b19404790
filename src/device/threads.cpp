#include <algorithm>
#include <exception>
#include <limen/device/threads.hpp>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace limen {
namespace {

#ifdef _OPENMP
int team_size() { return omp_get_num_threads(); }
#else
int team_size() { return 1; }
#endif

void take_own_share(std::int64_t count, const detail::Share& share) {
  const std::int64_t threads = team_size();
  const auto start_of = [&](std::int64_t thread) {
    return count / threads * thread + std::min(thread, count % threads);
  };
  const std::int64_t thread = thread_index();
  share(start_of(thread), start_of(thread + 1));
}

/// Each thread gets `body` by value, as each pointer that it follows costs a miss in its cache.
template <class Body>
void on_each_thread(Body body) {
  std::exception_ptr failure;  // OpenMP terminates if an exception leaves a region
#ifdef _OPENMP
#pragma omp parallel default(none) firstprivate(body) shared(failure)
#endif
  try {
    body(Team{});
  } catch (...) {
    critical([&failure] { failure = std::current_exception(); });
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace

#ifdef _OPENMP
int thread_index() { return omp_get_thread_num(); }

int thread_count() { return omp_get_level() > 0 ? team_size() : omp_get_max_threads(); }
#else
int thread_index() { return 0; }

int thread_count() { return 1; }
#endif

void detail::run_region(Callback<Team> body) { on_each_thread(body); }

void detail::run_critical(Callback<> body) {
  static std::recursive_mutex mutex;
  const std::scoped_lock lock(mutex);
  body();
}

void detail::share_among_new_threads(std::int64_t count, Share share) {
  if (count <= 1) {
    share(0, count);
    return;
  }
  on_each_thread([=](Team /*team*/) { take_own_share(count, share); });
}

void detail::share_among_team(std::int64_t count, Share share) noexcept {
  take_own_share(count, share);
#ifdef _OPENMP
#pragma omp barrier
#endif
}

}  // namespace limen
