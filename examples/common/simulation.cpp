#include "common/simulation.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include <limen/io/checkpoint.hpp>
#if LIMEN_EXAMPLE_MPI
#include <limen/domain/mpi.hpp>
#endif

namespace limen::example {
namespace {

namespace fs = std::filesystem;

/// So that no long run ends without its file.
void require_writable(const std::string& option, const std::string& path) {
  if (path.empty()) return;
  const auto refuse = [&](const std::string& cause) {
    throw BadArgument(option + ": cannot write " + path + ": " + cause);
  };
  const fs::path file = fs::weakly_canonical(fs::absolute(path));
  if (fs::exists(file) && !fs::is_regular_file(file)) refuse("it is not a regular file");
  if (access((file.parent_path() / ".").c_str(), W_OK) != 0)
    refuse(std::generic_category().message(errno));
}

bool same_file(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() &&
         fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
}

}  // namespace

Simulation::Simulation(const std::string& description, const std::string& usual_steps,
                       std::string default_precision)
    : Example(description, std::move(default_precision)) {
  option("--steps", steps_, "Counted from the start of the simulation; " + usual_steps, {.min = 0});
  option("--schedule", schedule_, "How to take the steps; all give the same bits",
         {Schedule::automatic, Schedule::lists, Schedule::fused, Schedule::tiled});
  option("--blocks", blocks_, "Blocks along x, y and z; by default one for each rank", {.min = 1});
  option("--output", output_, "Where the last step's fields go, as VTKHDF for ParaView");
  option("--checkpoint", checkpoint_, "Where the last step's state goes, for --restart");
  option("--checkpoint-every", checkpoint_every_, "Also write it after each so many steps",
         {.min = 1});
  option("--restart", restart_, "Go on from a checkpoint of the same case");
  for (const char* name : {"--steps", "--schedule", "--blocks", "--checkpoint-every"})
    may_change(name);
}

Ranks Simulation::join_ranks() {
#if LIMEN_EXAMPLE_MPI
  // Without a launcher, Open MPI 4 would start a daemon that needs ssh and a network, and make a
  // folder over which runs at the same time collide.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  return Mpi().world();
#else
  // Only its variables can tell a program without MPI that a launcher has started several copies.
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    const char* rank = std::getenv(name);
    if (rank != nullptr && std::string_view(rank) != "0")
      throw BadArgument("this program was built without MPI, and so runs on one rank only");
  }
  return {};
#endif
}

void Simulation::check_arguments() const {
  for (const auto& [name, path] :
       {std::pair{"--output", output_}, {"--checkpoint", checkpoint_}, {"--restart", restart_}}) {
    if (!has_io && !path.empty()) {
      throw BadArgument(std::string(name) + ": this program was built without HDF5");
    }
  }
  if (checkpoint_every_ > 0 && !writes_checkpoints())
    throw BadArgument("--checkpoint-every needs --checkpoint");
  if (same_file(output_, checkpoint_) || same_file(output_, restart_)) {
    throw BadArgument("--output would overwrite the checkpoint " + output_);
  }
  require_writable("--output", output_);
  require_writable("--checkpoint", checkpoint_);
}

void Simulation::protect(const std::string& option, const std::string& path) const {
  if (same_file(path, output_) || same_file(path, checkpoint_)) {
    throw BadArgument(option + " would be overwritten: " + path);
  }
}

void Simulation::save(const AnyBlocks& domain, const std::vector<AnyField>& state,
                      const Report& notes) const {
  if constexpr (has_io)
    save_checkpoint(checkpoint_, domain, state, {.setup = setup(), .notes = notes.dump()});
}

Report Simulation::load(const AnyBlocks& domain, const std::vector<AnyField>& state) const {
  std::string notes;
  try {
    if constexpr (has_io) notes = load_checkpoint(restart_, domain, state, setup());
  } catch (const Error& refusal) {
    throw BadArgument(refusal.what());
  }
  return Report::parse(notes);
}

void Simulation::refuse_restart(const std::string& cause) const {
  throw BadArgument("cannot restart from " + restart_ + ": " + cause);
}

void Simulation::check_picture(const std::string& path) const {
  if (same_file(path, checkpoint_) || same_file(path, restart_) || same_file(path, output_)) {
    throw BadArgument("the picture would overwrite " + path);
  }
  const fs::path target = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path();
  if (ranks().rank() == 0 && access(target.c_str(), W_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

void Simulation::draw(const std::string& path, Picture picture,
                      const std::function<double(int, int)>& value) const {
  check_picture(path);
  if (ranks().rank() == 0) write_picture(path, picture, value);
}

}  // namespace limen::example
