// Writes a field of each kind, on a disk that can be told to fail.
//
// write_sample image|checkpoint FILE cpu|gpu NX NY NZ BX BY BZ STEP [full|kill RANK CALL]
//
// NZ = 0 makes the grid 2D. From its CALLth write, sync or rename on, RANK finds the disk full, or
// is killed. tests/io/sample.py has the values.
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <complex>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/domain/fields.hpp>
#include <limen/domain/mpi.hpp>
#include <limen/io/checkpoint.hpp>
#include <limen/io/vtkhdf.hpp>

namespace {

using limen::Cell;

int calls_left = -1;
bool kills = false;

/// Calls the C library's function of that name, unless the time has come to fail.
template <class Result, class... Arguments>
Result unless_failing(const char* name, Result failure, Arguments... arguments) {
  if (calls_left == 0) {
    if (kills) std::raise(SIGKILL);
    errno = ENOSPC;
    return failure;
  }
  if (calls_left > 0) --calls_left;
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <class Backend>
void write(const std::vector<std::string>& words, const limen::Ranks& ranks) {
  const auto number = [&](std::size_t i) { return std::stoi(words.at(i)); };
  const bool flat = number(5) == 0;
  const auto solid = [](Cell c) { return c.x >= 2 && c.y >= 2; };
  limen::Domain<Backend> domain(
      flat ? limen::Extent(number(3), number(4)) : limen::Extent(number(3), number(4), number(5)),
      {.ranks = ranks,
       .blocks = {number(6), number(7), number(8)},
       .periodic = {true, false, false},
       .solid = solid});
  const auto real = domain.template add<float>("real", {.next = true});
  const auto vector = domain.template add<double>(
      "vector", {.components = 3, .layout = limen::Layout::interleaved});
  const auto half = domain.template add<limen::Half>("half", {.components = 2});
  const auto integer = domain.template add<std::int32_t>("integer", {.ghost = 0});
  const auto complex = domain.template add<std::complex<double>>("complex", {.components = 2});
  const auto f = domain.template add<float>(
      "f", {.lattice = flat ? limen::D2Q5 : limen::D3Q7, .streaming = limen::Streaming::aa});
  limen::DomainFlags flags(domain);
  const limen::Flag fluid = flags.add("fluid");
  flags.set(fluid, [&](Cell c) { return !solid(c); });

  for (int step = 0; step < number(9); ++step) domain.end_step();
  const auto value = [](Cell c, int k) {
    return static_cast<float>(1 + c.x + 10 * c.y + 100 * c.z - 1000 * k);
  };
  fill(domain, real, value);
  fill(domain, vector, value);
  fill(domain, half, value);
  fill(domain, integer, value);
  fill(domain, complex,
       [&](Cell c, int k) { return std::complex<double>(value(c, 2 * k), value(c, 2 * k + 1)); });
  fill(domain, f, value);

  if (words.size() > 10 && ranks.rank() == number(11)) {
    kills = words[10] == "kill";
    calls_left = number(12);
  }
  const std::vector<limen::AnyField> fields{real, vector, half, integer, complex, f};
  if (words[0] == "image") {
    write_vtkhdf(words[1], domain, fields, flags, fluid, {.origin = {1, 2, 3}, .spacing = 0.5});
  } else {
    save_checkpoint(words[1], domain, fields, {.setup = "sample", .notes = "notes"});
  }
}

}  // namespace

// These take the place of the C library's, for HDF5 too.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
ssize_t pwrite(int file, const void* bytes, size_t count, off_t at) {
  struct stat status{};
  if (fstat(file, &status) == 0 && status.st_nlink == 0) {  // in memory
    return syscall(SYS_pwrite64, file, bytes, count, at);
  }
  return unless_failing<ssize_t>("pwrite", -1, file, bytes, count, at);
}
ssize_t pwrite64(int file, const void* bytes, size_t count, off_t at) {
  return pwrite(file, bytes, count, at);
}
int posix_fallocate(int file, off_t at, off_t count) {
  return unless_failing("posix_fallocate", ENOSPC, file, at, count);
}
int fsync(int file) { return unless_failing("fsync", -1, file); }
int rename(const char* from, const char* to) noexcept {
  return unless_failing("rename", -1, from, to);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool launched = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr;
  const limen::Ranks ranks = launched ? limen::Mpi().world() : limen::Ranks{};
  std::string outcome = "written";
  try {
    if (words.at(2) == "cpu") {
      write<limen::Cpu>(words, ranks);
    } else {
      write<std::conditional_t<limen::has_gpu, limen::Gpu, limen::Cpu>>(words, ranks);
    }
  } catch (const limen::Error& error) {
    outcome = error.what();
  }
  calls_left = -1;
  std::cout << outcome + '\n';
}
