// An open file of the operating system.
#include "descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include <limen/device/error.hpp>

namespace limen::detail {

namespace {

constexpr std::size_t large_write_bytes = 1 << 20;

[[noreturn]] void fail_with(int error) { throw Error(std::generic_category().message(error)); }

}  // namespace

std::int64_t check_call(std::int64_t result) {
  if (result < 0) fail_with(errno);
  return result;
}

Descriptor::Descriptor() : number_(memfd_create("limen", MFD_CLOEXEC)) { check_call(number_); }

Descriptor::Descriptor(const std::filesystem::path& path, int mode)
    : number_(open(path.c_str(), mode | O_CLOEXEC, 0666)) {
  check_call(number_);
}

Descriptor::~Descriptor() { close(number_); }

void Descriptor::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t result = pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (result < 0 && errno == EINTR) continue;
    const auto done = static_cast<std::size_t>(check_call(result));
    if (done >= large_write_bytes) {  // a hint: the disk may work while we fetch the next values
      sync_file_range(number_, static_cast<off_t>(offset), result, SYNC_FILE_RANGE_WRITE);
    }
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void Descriptor::copy_from(const Descriptor& other) const {
  const off_t size = check_call(lseek(other.number_, 0, SEEK_END));
  std::vector<std::byte> bytes;
  for (off_t at = 0; (at = lseek(other.number_, at, SEEK_DATA)) >= 0;) {
    bytes.resize(static_cast<std::size_t>(check_call(lseek(other.number_, at, SEEK_HOLE)) - at));
    const off_t done = check_call(pread(other.number_, bytes.data(), bytes.size(), at));
    write(static_cast<std::uint64_t>(at), std::span(bytes).first(static_cast<std::size_t>(done)));
    at += done;
  }
  if (errno != ENXIO) fail_with(errno);  // ENXIO: only a hole is left
  check_call(ftruncate(number_, size));
}

void Descriptor::reserve(std::uint64_t bytes) const {
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(number_, 0, static_cast<off_t>(bytes));
  // The file systems that cannot reserve say so in these two ways.
  if (error != 0 && error != EINVAL && error != EOPNOTSUPP) fail_with(error);
}

void Descriptor::sync() const {
  // EINVAL: there is nothing to sync, as for the folders of some network file systems.
  if (fsync(number_) != 0 && errno != EINVAL) fail_with(errno);
}

void Descriptor::stand_in_for(int number) const { check_call(dup2(number_, number)); }

bool Descriptor::is_at(const std::filesystem::path& path) const {
  struct stat own{};
  struct stat named{};
  return fstat(number_, &own) == 0 && stat(path.c_str(), &named) == 0 && own.st_ino == named.st_ino;
}

}  // namespace limen::detail
