// A Transport on MPI, which never waits for a rank that has ended.
//
// Ranks count their calls. As MPI is finalised, each tells the next its count. If that one is
// waiting in a later call, or has a count of its own that differs, it ends them all.
#include <limen/domain/mpi.hpp>

#include <climits>
#include <cstdlib>
#include <iostream>
#include <mutex>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>

#include "../../device/mpi_support.hpp"

namespace limen {

namespace {

constexpr int message_tag = 0;
constexpr int farewell_tag = 1;

class MpiTransport final : public Transport {
 public:
  MpiTransport(MPI_Comm communicator, bool gpu_memory) : gpu_memory_(gpu_memory) {
    MPI_Comm_dup(communicator, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
    MPI_Irecv(&calls_of_previous_, 1, MPI_UINT64_T, previous(), farewell_tag, communicator_,
              &farewell_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] bool takes_gpu_memory() const override { return gpu_memory_; }

  void add(std::span<std::uint64_t> words) override { reduce(words, MPI_SUM); }
  void raise(std::span<std::uint64_t> words) override { reduce(words, MPI_MAX); }

  Wait start(std::span<const Message> sends, std::span<const Message> receives) override {
    ++calls_;
    std::vector<MPI_Request> requests;
    for (const auto& [from, bytes] : receives) {
      MPI_Irecv(bytes.data(), count(bytes.size()), MPI_UINT64_T, from, message_tag, communicator_,
                &requests.emplace_back());
    }
    for (const auto& [to, bytes] : sends) {
      MPI_Isend(bytes.data(), count(bytes.size()), MPI_UINT64_T, to, message_tag, communicator_,
                &requests.emplace_back());
    }
    return [this, requests] { wait(requests); };
  }

  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

  void say_farewell() {
    MPI_Send(&calls_, 1, MPI_UINT64_T, (rank_ + 1) % size_, farewell_tag, communicator_);
  }
  void await_farewell() {
    MPI_Wait(&farewell_, MPI_STATUS_IGNORE);
    if (calls_of_previous_ != calls_) give_up(calls_of_previous_ < calls_ ? previous() : rank_);
  }

 private:
  [[nodiscard]] int previous() const { return (rank_ + size_ - 1) % size_; }

  static int count(std::size_t bytes) {
    const std::size_t words = bytes / sizeof(std::uint64_t);
    if (words > INT_MAX) throw Error("a message between ranks cannot exceed 16 GiB");
    return static_cast<int>(words);
  }

  void reduce(std::span<std::uint64_t> words, MPI_Op operation) {
    ++calls_;
    std::vector<MPI_Request> requests;
    MPI_Iallreduce(MPI_IN_PLACE, words.data(), count(words.size_bytes()), MPI_UINT64_T, operation,
                   communicator_, &requests.emplace_back());
    wait(requests);
  }

  void wait(std::vector<MPI_Request> requests) {
    requests.push_back(farewell_);
    for (std::size_t left = requests.size() - 1;;) {
      if (farewell_ == MPI_REQUEST_NULL && calls_of_previous_ < calls_) give_up(previous());
      if (left == 0) return;
      int index = 0;
      MPI_Waitany(static_cast<int>(requests.size()), requests.data(), &index, MPI_STATUS_IGNORE);
      farewell_ = requests.back();
      if (index + 1 < std::ssize(requests)) --left;
    }
  }

  void give_up(int rank) {
    std::cerr << "limen: rank " + std::to_string(rank) + " has ended while others need it\n";
    abort(EXIT_FAILURE);
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  MPI_Request farewell_ = MPI_REQUEST_NULL;
  int rank_ = 0;
  int size_ = 1;
  bool gpu_memory_;
  std::uint64_t calls_ = 0;
  std::uint64_t calls_of_previous_ = 0;
};

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, while MPI still works.
void say_farewell_at_finalize(const std::shared_ptr<MpiTransport>& transport) {
  using Transports = std::vector<std::shared_ptr<MpiTransport>>;
  const auto on_delete = [](MPI_Comm /*self*/, int /*key*/, void* value, void* /*extra*/) -> int {
    const std::unique_ptr<Transports> all(static_cast<Transports*>(value));
    // All before any wait, as another rank may be waiting in any one of them.
    for (const auto& each : *all) each->say_farewell();
    for (const auto& each : *all) each->await_farewell();
    return MPI_SUCCESS;
  };
  static Transports* const transports = [&] {
    auto* const all = new Transports;
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, all);
    return all;
  }();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  transports->push_back(transport);
}

void share_out_gpus() {
  MPI_Comm node = MPI_COMM_NULL;
  int rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  if (gpu_count() > 1) select_gpu(rank % gpu_count());
}

MPI_Comm initialised_world() {
  int initialised = 0;
  MPI_Initialized(&initialised);
  if (initialised != 0) return MPI_COMM_WORLD;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  share_out_gpus();
  // Not in a destructor, which would wait for other ranks before a handler has printed the error.
  static_cast<void>(std::atexit([] {
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (finalised == 0) MPI_Finalize();
  }));
  return MPI_COMM_WORLD;
}

}  // namespace

Mpi::Mpi(const MpiOptions& options) : Mpi(initialised_world(), options) {}

Mpi::Mpi(MPI_Comm communicator, const MpiOptions& options) {
  const auto transport = std::make_shared<MpiTransport>(
      communicator, options.gpu_memory ? *options.gpu_memory : detail::mpi_takes_gpu_memory());
  say_farewell_at_finalize(transport);
  ranks_ = Ranks(transport);
}

}  // namespace limen
