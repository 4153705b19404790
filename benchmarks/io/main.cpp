// Times output and restart of 160^3 cells in the current folder, beside a plain write and sync.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/domain/fields.hpp>
#include <limen/io/checkpoint.hpp>
#include <limen/io/vtkhdf.hpp>

#include "report.hpp"
#include "timing.hpp"

namespace {

namespace fs = std::filesystem;

void write_plainly(const fs::path& path, std::uintmax_t bytes) {
  const std::vector<char> slab(4 << 20, 1);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  bool good = true;
  for (std::uintmax_t done = 0; good && done < bytes; done += slab.size()) {
    good = write(file, slab.data(), slab.size()) == std::ssize(slab);
  }
  if (!good || fsync(file) != 0 || close(file) != 0)
    throw limen::Error("cannot write " + path.string());
}

template <class Backend>
void measure(limen::Cell blocks, const fs::path& folder) {
  limen::Domain<Backend> domain({160, 160, 160}, {.blocks = blocks});
  const auto f = domain.template add<float>("f", {.lattice = limen::D3Q19});
  const auto u = domain.template add<float>("velocity", {.components = 3});
  const auto ramp = [](limen::Cell c, int k) { return c.x + 3 * c.y + 5 * c.z + k; };
  fill(domain, f, ramp);
  fill(domain, u, ramp);

  const fs::path saved = folder / "checkpoint";
  const fs::path image = folder / "image";
  const std::vector<double> seconds = limen::benchmark::median_seconds(
      {[&] { save_checkpoint(saved, domain, {f}); },
       [&] { write_plainly(folder / "plain", fs::file_size(saved)); },
       [&] { load_checkpoint(saved, domain, {f}); }, [&] { write_vtkhdf(image, domain, {u}); }},
      [] {});
  const auto megabytes = [](const fs::path& path) {
    return static_cast<double>(fs::file_size(path)) / 1e6;
  };
  std::printf("%s, %s blocks, MB/s: checkpoint %.0f, plain write %.0f, restart %.0f, image %.0f\n",
              limen::benchmark::device_name<Backend>().c_str(), to_string(blocks).c_str(),
              megabytes(saved) / seconds[0], megabytes(saved) / seconds[1],
              megabytes(saved) / seconds[2], megabytes(image) / seconds[3]);
}

}  // namespace

int main() {
  const fs::path folder = "bench_io." + std::to_string(getpid());
  fs::create_directory(folder);
  int status = 0;
  try {
    for (const limen::Cell blocks : {limen::Cell{1, 1, 1}, limen::Cell{2, 2, 2}}) {
      if (limen::gpu_count() == 0) {
        measure<limen::Cpu>(blocks, folder);
      } else {
        measure<std::conditional_t<limen::has_gpu, limen::Gpu, limen::Cpu>>(blocks, folder);
      }
    }
  } catch (const limen::Error& error) {
    std::fprintf(stderr, "bench_io: %s\n", error.what());
    status = 1;
  }
  fs::remove_all(folder);
  return status;
}
