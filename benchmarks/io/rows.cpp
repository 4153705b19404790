// Output and restart in the current folder, against a plain write and sync, or a plain read.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <limen/io/checkpoint.hpp>
#include <limen/io/vtkhdf.hpp>

#include "cases.hpp"

namespace limen::benchmark {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t slab_bytes = 4UZ << 20U;

void write_plainly(const fs::path& path, std::uintmax_t bytes) {
  const std::vector<char> slab(slab_bytes, 1);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  bool good = true;
  for (std::uintmax_t done = 0; good && done < bytes; done += slab.size()) {
    good = write(file, slab.data(), slab.size()) == std::ssize(slab);
  }
  if (!good || fsync(file) != 0 || close(file) != 0) throw Error("cannot write " + path.string());
}

void read_plainly(const fs::path& path) {
  std::vector<char> slab(slab_bytes);
  for (std::ifstream file(path); file.read(slab.data(), std::ssize(slab));) continue;
}

/// Removed with its files.
struct Folder {
  Folder() { fs::create_directory(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  fs::path path = "bench_io." + std::to_string(getpid());
};

enum class Task { checkpoint, restart, image };

/// Checkpoints hold D3Q19 populations, and images a velocity.
template <class Backend>
auto timed(Task task, Cell blocks) {
  return [=](Extent extent) {
    const Folder folder;
    const fs::path file = folder.path / "ours";
    Domain<Backend> domain(extent, {.blocks = blocks});
    const auto f = domain.template add<float>(
        "f", task == Task::image ? FieldOptions{.components = 3} : FieldOptions{.lattice = D3Q19});
    for (const Block<Backend>& block : domain.blocks())
      ValueLoops<Backend>::fill_noise(values_of(block, f));
    const Work write = [&] {
      task == Task::image ? write_vtkhdf(file, domain, {f}) : save_checkpoint(file, domain, {f});
    };
    if (task != Task::restart) {
      const Work plain = [&] { write_plainly(folder.path / "plain", fs::file_size(file)); };
      return time_against("plain write", median_seconds({write, plain}, [] {}));
    }
    write();
    const Work load = [&] { load_checkpoint(file, domain, {f}); };
    return time_against("plain read", median_seconds({load, [&] { read_plainly(file); }}, [] {}));
  };
}

template <class Backend>
void add_survey(Report& report) {
  survey<Backend>(report, "checkpoint", {64, 64, 64}, timed<Backend>(Task::checkpoint, {1, 1, 1}));
  survey<Backend>(report, "restart", {64, 64, 64}, timed<Backend>(Task::restart, {1, 1, 1}));
  survey<Backend>(report, "image", {112, 112, 112}, timed<Backend>(Task::image, {1, 1, 1}));
  survey<Backend>(report, "image, 2x2x2 blocks of", {112, 112, 112},
                  timed<Backend>(Task::image, {2, 2, 2}));
}

}  // namespace

void add_rows(Report& report) {
  if constexpr (has_gpu) add_survey<Device>(report);
  add_survey<Cpu>(report);
}

}  // namespace limen::benchmark
