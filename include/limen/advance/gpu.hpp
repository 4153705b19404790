// Launches a scheme's passes on the GPU. For generated .cu files.
#pragma once

#include <cstddef>
#include <type_traits>

#include <limen/advance/executor_members.hpp>
#include <limen/advance/gpu_marked_tile.hpp>
#include <limen/advance/gpu_stencil_tile.hpp>
#include <limen/advance/gpu_streaming.hpp>
#include <limen/advance/gpu_streaming_tile.hpp>

namespace limen::detail {

template <>
struct PassLoops<Gpu> {
  template <class Spec, class Number>
  static Tiles tiles(const TileRequest& request) {
    using Largest =
        std::conditional_t<streams<Spec, Number>, TilePass<Spec, Number>, Pass<Spec, Number>>;
    if (sizeof(Largest) > most_argument_bytes) return {};
    if constexpr (has_marks<Spec, Number>) {
      if (request.marked)
        return fit(marked_tile_kernel<Spec, Number>,
                   MarkedTile<Spec, Number>::kernel(request.several_steps ? 2 : 1), request);
    }
    if constexpr (!streams<Spec, Number>) {
      constexpr int most = stencil_steps<Spec, Number>;
      if (!request.several_steps)
        return fit(stencil_tile_kernel<Spec, Number, 1>, StencilTile<Spec, Number, 1>::kernel(),
                   request);
      return fit(stencil_tile_kernel<Spec, Number, most>, StencilTile<Spec, Number, most>::kernel(),
                 request);
    } else {
      if constexpr (evolution<Spec, Number>.alone) {
        if (request.several_steps)
          return fit(streaming_tile_kernel<Spec, Number>, StreamingTile<Spec, Number>::kernel(),
                     request);
      }
      return {.steps = 1};
    }
  }

  template <class Spec, class Number>
  static void run(const Pass<Spec, Number>& pass, StreamView<Gpu> stream) {
    const Tiles& tiles = pass.tiles;
    const Cell grid = grid_of(tiles);
    LaunchShape shape{.blocks = {grid.x, grid.y, grid.z}, .shared_bytes = tiles.shared_bytes};
    if constexpr (has_marks<Spec, Number>) {
      shape.threads = {MarkedTile<Spec, Number>::width, tiles.rows};
      if (pass.marked.words != nullptr)
        return launch(marked_tile_kernel<Spec, Number>, shape, stream, pass);
    }
    if constexpr (!streams<Spec, Number>) {
      shape.threads = {StencilTile<Spec, Number, 1>::lanes, tiles.rows};
      launch(tiles.steps == 1 ? stencil_tile_kernel<Spec, Number, 1>
                              : stencil_tile_kernel<Spec, Number, stencil_steps<Spec, Number>>,
             shape, stream, pass);
    } else if (tiles.steps == 1) {
      const auto launch_slab = [&](const Slab& slab) {
        launch(
            fused_kernel<Spec, Number>,
            {.blocks = {slab.units}, .threads = {FusedStep<Spec, Number>::threads}, .early = true},
            stream, StreamingPass<Spec, Number>(pass), slab);
      };
      cut_into_slabs(pass.stored, {.items_per_unit = FusedStep<Spec, Number>::threads},
                     Callback<const Slab&>(launch_slab));
    } else if constexpr (evolution<Spec, Number>.alone) {
      shape.threads = {StreamingTile<Spec, Number>::threads(tiles.rows)};
      launch(streaming_tile_kernel<Spec, Number>, shape, stream, TilePass<Spec, Number>(pass));
    }
  }

 private:
  template <class Spec, class Number>
  static constexpr bool streams = evolution<Spec, Number>.form == Evolution::Form::streaming;

  template <class Spec, class Number>
  static constexpr int stencil_steps = smaller(
      stencil_budget / (StencilTile<Spec, Number, 1>::reach * evolution<Spec, Number>.components),
      largest_shared_bytes > (128 << 10) ? stencil_budget : 2);

  template <class Argument>
  static Tiles fit(void (*function)(Argument), const TileKernel& kernel,
                   const TileRequest& request) {
    const GpuProperties gpu = gpu_properties();
    limen::allow_shared_bytes(function, gpu.most_shared_bytes_per_block);
    return choose_tiles(kernel, request, gpu);
  }
};

}  // namespace limen::detail
