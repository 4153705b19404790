// One HDF5 file that all ranks write at once, and that takes an older one's place only when whole.
#include "shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <exception>
#include <optional>

#include <limen/device/error.hpp>

#include "attributes.hpp"
#include "descriptor.hpp"
#include "pieces.hpp"

namespace limen::detail {

namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Handle;

static_assert(std::endian::native == std::endian::little, "values go to the file as they are");

constexpr std::uint64_t metadata_bytes = 64 << 10;

fs::path regular_file(const fs::path& path) {
  fs::path file = fs::weakly_canonical(fs::absolute(path));
  if (!file.has_filename() || (fs::exists(file) && !fs::is_regular_file(file))) {
    throw Error("it is not a regular file");
  }
  return file;
}

/// Removes what a run that was killed has left there.
fs::path cleared(const fs::path& path) {
  unlink(path.c_str());
  return path;
}

/// Creates `path`, but sends all that follows to `memory`. HDF5 1.10 cannot close a file on a full
/// disk, and then crashes as the program ends.
Handle create_in(const Descriptor& memory, const fs::path& path) {
  const std::string what = "cannot create it";
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), what);
  check(H5Pset_fapl_sec2(access), what);
  // From this format on, all metadata carry checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), what);
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, hdf5::timeless(H5P_FILE_CREATE), access),
              what);
  void* number = nullptr;
  check(H5Fget_vfd_handle(file, access, &number), what);
  memory.stand_in_for(*static_cast<int*>(number));
  return file;
}

/// Rank 0's hold on the new file, which goes unless it has taken the old one's place.
class PartialFile {
 public:
  explicit PartialFile(const fs::path& path)
      : target_(regular_file(path)),
        path_(target_.string() + ".partial"),
        file_(cleared(path_), O_RDWR | O_CREAT | O_EXCL) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() {
    if (file_.is_at(path_)) unlink(path_.c_str());
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  [[nodiscard]] std::vector<std::uint64_t> lay_out(const FileContents& contents) const {
    file_.reserve(metadata_bytes);  // for a plain message where there is no room at all
    const Descriptor memory;
    Handle file = create_in(memory, path_);
    file_.reserve(metadata_bytes + contents.bytes);
    std::vector<std::uint64_t> offsets = contents.lay_out(file);
    file.close("cannot close it");
    file_.copy_from(memory);
    return offsets;
  }

  void replace_target() const {
    if (!file_.is_at(path_)) throw Error("another program is writing it too");
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    fs::rename(path_, target_);
    Descriptor(target_.parent_path(), O_RDONLY).sync();
  }

 private:
  fs::path target_;
  fs::path path_;
  Descriptor file_;
};

}  // namespace

void explained(const Ranks& ranks, const std::string& context, const std::function<void()>& body) {
  ranks.together([&] {
    const hdf5::Quiet quiet;
    try {
      body();
    } catch (const fs::filesystem_error& error) {
      throw Error(context + ": " + error.code().message());
    } catch (const std::exception& error) {
      throw Error(context + ": " + error.what());
    }
  });
}

Handle reserve_dataset(hid_t group, const std::string& name, hid_t type,
                       const std::vector<hsize_t>& shape, std::vector<std::uint64_t>& offsets) {
  const std::string what = "cannot make room for " + name;
  const Handle creation = hdf5::timeless(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), what);
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), what);
  Handle dataset(H5Dcreate2(group, name.c_str(), type, hdf5::space_of(shape), H5P_DEFAULT, creation,
                            H5P_DEFAULT),
                 what);
  offsets.push_back(H5Dget_offset(dataset));
  if (offsets.back() == HADDR_UNDEF) hdf5::fail(what);
  return dataset;
}

void write_shared_file(const Ranks& ranks, const fs::path& path, const FileContents& contents) {
  const std::string context = "cannot write " + path.string();
  std::optional<PartialFile> partial;
  std::vector<std::uint64_t> offsets;
  explained(ranks, context, [&] {
    if (ranks.rank() == 0) offsets = partial.emplace(path).lay_out(contents);
  });
  offsets = gather_items(ranks, offsets);
  const fs::path written = ranks.first(partial ? partial->path().string() : "");

  explained(ranks, context, [&] {
    const Descriptor file(written, O_WRONLY);
    contents.fill(offsets, [&](std::uint64_t offset, std::span<const std::byte> bytes) {
      file.write(offset, bytes);
    });
    file.sync();
  });
  explained(ranks, context, [&] {
    if (partial) partial->replace_target();
  });
}

}  // namespace limen::detail
