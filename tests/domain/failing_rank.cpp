// A job whose last rank fails, in the way that its argument names, while the others go on.
#include <iostream>
#include <string_view>

#include <limen/device/error.hpp>
#include <limen/domain/domain.hpp>
#include <limen/domain/mpi.hpp>

namespace {

void exchange_until_one_fails(const limen::Ranks& ranks) {
  limen::Domain<limen::Cpu> domain({8, 8}, {.ranks = ranks, .periodic = {true, true}});
  const auto u = domain.add<float>("u");
  for (int step = 0; step < 10; ++step) {
    if (step == 5 && ranks.rank() + 1 == ranks.size()) throw limen::Error("the inlet has run dry");
    domain.exchange(u);
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that is one of the ways
int main(int argc, char** argv) {
  const std::string_view way = argc > 1 ? argv[1] : "";
  if (way == "uncaught") exchange_until_one_fails(limen::Mpi().world());
  try {
    const limen::Mpi mpi;
    if (way == "beside_another_mpi") limen::Mpi(MPI_COMM_WORLD).world().barrier();
    exchange_until_one_fails(mpi.world());
  } catch (const limen::Error& error) {
    std::cerr << error.what() << '\n';
    return way == "ignored" ? 0 : 1;
  }
}
