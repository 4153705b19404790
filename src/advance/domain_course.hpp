// The steps of one scheme on a domain, under each schedule.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "course.hpp"
#include "lanes.hpp"

namespace limen::detail {

/// Does for a domain what Course does for a block. Every rank gets the same answers.
///
/// A pass of several steps runs on each block's wide form, whose halo is exchanged once a pass.
template <class Backend>
class DomainCourse {
 public:
  /// `kernels` has the scheme's on each of this rank's blocks, one block after the other.
  DomainCourse(const Stepper<Backend>& stepper, const Domain<Backend>& domain,
               const Participants& kernels);

  std::string obstacle(Schedule schedule);
  void keep_only(Schedule schedule);

  [[nodiscard]] int steps_per_pass(Schedule schedule) const {
    return schedule == Schedule::tiled ? way(schedule).steps : 1;
  }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }

  void start(Schedule schedule, const Domain<Backend>& domain, std::int64_t steps,
             StreamView<Backend> stream);
  void take(Schedule schedule, const Domain<Backend>& domain, std::int64_t steps,
            StreamView<Backend> stream);

 private:
  /// Some cells of a block, as one launch.
  struct Piece {
    std::size_t block;
    Box stored;
    Tiles tiles;
  };
  /// An exchange, the pieces that need nothing from other ranks, and the others.
  struct Round {
    Exchange<Backend> exchange;
    bool with_images;  ///< Its passes can store face images.
    std::vector<Piece> early{};
    std::vector<Piece> late{};
  };
  /// One pass among those of a call.
  struct Leg {
    int steps = 1;
    int ahead = 0;               ///< As in take_passes.
    bool images_stored = false;  ///< By the pass before.
    bool stores_images = false;
  };
  /// All that one schedule needs.
  struct Way {
    std::string obstacle{};
    int steps = 1;
    bool wide = false;
    std::vector<Course<Backend>> courses{};  ///< None where lists do all.
    std::unique_ptr<Exchange<Backend>> constants{};
    std::unique_ptr<Exchange<Backend>> beyond_grid{};  ///< For the wide forms.
    std::unique_ptr<Round> single{};
    std::unique_ptr<Round> several{};
  };

  [[nodiscard]] const Way& way(Schedule schedule) const {
    return *ways_[std::to_underlying(schedule)];
  }
  [[nodiscard]] Way prepare(Schedule schedule, const Domain<Backend>& domain) const;
  [[nodiscard]] Participants kernels_on(const Block<Backend>& block) const;
  /// These two return the obstacle, if there is one.
  [[nodiscard]] std::string make_courses(Schedule schedule, const Domain<Backend>& domain,
                                         Way& way) const;
  [[nodiscard]] std::string make_wide_courses(Schedule schedule, const Domain<Backend>& domain,
                                              Way& way) const;
  [[nodiscard]] Halo halo(const Way& way, bool changing, int steps) const;
  [[nodiscard]] Round round(const Way& way, const Domain<Backend>& domain, int steps) const;
  /// How many layers further a cell's result depends on with each step.
  [[nodiscard]] int spread() const;

  void list_step(const Way& way, const Domain<Backend>& domain, StreamView<Backend> stream);
  void pass(const Way& way, const Round& round, const Domain<Backend>& domain, const Leg& leg,
            StreamView<Backend> stream);

  const Stepper<Backend>* stepper_;
  std::weak_ptr<typename Domain<Backend>::State> domain_;
  Participants scheme_;  ///< As on the first block, but idle only if so on all.
  Analysis analysis_;
  std::array<std::unique_ptr<Way>, 4> ways_;
  Lanes<Backend> lanes_;
};

}  // namespace limen::detail
