// The CPU back end's reductions and element-wise loops. The comments here are the contract for both
// back ends. The caller has checked the arguments, and `count` is at least one.
#pragma once

#include <reckon/base/tuning/memory.hpp>
#include <reckon/cpu/kernels/lanes.hpp>
#include <reckon/cpu/kernels/lines.hpp>
#include <reckon/cpu/kernels/totals.hpp>
#include <reckon/cpu/runtime/runtime.hpp>
#include <reckon/exact/arithmetic.hpp>
#include <reckon/input/bad_indices.hpp>
#include <reckon/reduction/one_result_job.hpp>

#pragma GCC visibility push(hidden)
namespace reckon::detail::on_cpu {

template <class T>
struct constant_source {
  T value;

  const T& operator[](std::size_t /*i*/) const { return value; }
};

/// Loads a scalar once, before the loop. The compiler cannot hoist that load, because the output
/// might alias it.
template <class T>
constant_source<T> settled(const scalar_source<T>& source) {
  return {source[0]};
}

template <class T>
array_source<T> settled(array_source<T> source) {
  return source;
}

template <class Out, class Function, class... Sources>
void transform_loop(Out* out, std::size_t begin, std::size_t end, Function function,
                    Sources... sources) {
  std::size_t i = begin;
  if constexpr (number<Out>) {
    // To vectorise at -O2, g++ needs a fixed length, and all the loads before the first store.
    constexpr std::size_t length = 32 / sizeof(Out);
    for (; end - i >= length; i += length) {
      Out block[length];
      for (std::size_t k = 0; k < length; ++k) {
        block[k] = function(sources[i + k]...);
      }
      for (std::size_t k = 0; k < length; ++k) {
        out[i + k] = block[k];
      }
    }
  }
  for (; i < end; ++i) {
    out[i] = function(sources[i]...);
  }
}

template <class... Arguments>
[[gnu::flatten]] RECKON_DETAIL_VECTOR_CODE void transform_in_vectors(Arguments... arguments) {
  transform_loop(arguments...);
}

/// Only the library's own operations are compiled for AVX2 and FMA. A user's functor keeps the
/// user's instruction set, or g++ would fuse its a * b + c on some machines and not on others.
/// A function that has its own loop for plain arrays, as those in reckon::math do, runs that.
template <class Out, class Function, class... Sources>
void transform(Out* out, std::size_t begin, std::size_t end, const Function& function,
               Sources... sources) {
  if constexpr (requires { Function::on_arrays(out, end, sources.data...); } &&
                (std::same_as<Sources, array_source<Out>> && ...)) {
    Function::on_arrays(out + begin, end - begin, (sources.data + begin)...);
  } else {
    if constexpr (std::derived_from<Function, fixed_rounding>) {
      if (has_vector_instructions()) {
        transform_in_vectors(out, begin, end, function, sources...);
        return;
      }
    }
    transform_loop(out, begin, end, function, sources...);
  }
}

/// Transforms tensors one run at a time.
template <class Out, class Function, class Sources>
void transform_runs(Out* out, std::size_t begin, std::size_t end, const Function& function,
                    const Sources& sources) {
  detail::for_each_run(sources, begin, end,
                       [&](const auto& run, std::size_t first, std::size_t count) {
                         run.spread([&](const auto&... source) {
                           transform_loop(out + first, 0, count, function, source...);
                         });
                       });
}

/// Calls reduce(input), which writes `count` results, and discards them if an index was bad.
template <class Input, class T, class Reduce>
void checking_gathers(const Input& input, [[maybe_unused]] result_array<T> out,
                      [[maybe_unused]] std::size_t count, const Reduce& reduce) {
  if constexpr (has_gathers<Input>) {
    call_status status{};
    Input reporting = input;
    detail::report_to(&status, reporting);
    reduce(reporting);
    publish_results<T>{nullptr, out, count, 1, &status}(0);
  } else {
    reduce(input);
  }
}

} // namespace reckon::detail::on_cpu
#pragma GCC visibility pop

namespace reckon::detail {

template <>
struct RECKON_DETAIL_LOCAL kernels<cpu> {
  /// Computes the totals of a whole_input in either pass. It is constructed from (call, where,
  /// reduction, input), and the input must outlive it.
  ///
  /// estimate() and exact() wait, and return the totals of parts_for<R, Input>. prefers_pass_two()
  /// says whether it is quicker to call exact() alone.
  template <reduction R, class Input>
  using whole_totals =
      on_cpu::whole_totals<parts_for<R, Input>, typename Input::formula_type::value_type>;

  /// Writes the result of a whole_input to the back end's memory, and need not wait. Only this
  /// function may be given no elements. Here and in reduce_lines_into, a gather needs no status,
  /// and a bad index makes every result no_value.
  template <reduction R, class Input>
  static void reduce_into(call_name call, const place<cpu>& where, const R& reduction,
                          const Input& input, R::result* out) {
    on_cpu::checking_gathers(input, result_array<typename R::result>{out, 1}, 1,
                             [&](const Input& own) {
                               one_result_job<R, whole_totals<R, Input>> job{
                                   reduction, own.length, {call, where, reduction, own}};
                               two_passes(job);
                               on_cpu::write_result(out, job.got.value);
                             });
  }

  /// Waits for the results of a lines_input, and writes them to host memory.
  template <reduction R, class Input>
  static first_defect reduce_lines(call_name /*call*/, const place<cpu>& /*where*/,
                                   const R& reduction, const Input& input, R::result* out) {
    return on_cpu::reduce_lines<parts_for<R, Input>>(reduction, on_cpu::reader_of(input),
                                                     on_cpu::tile_reader_of(input),
                                                     on_cpu::line_layout::of(input), {out, 1});
  }

  /// Writes the results of a lines_input to the back end's memory, and need not wait.
  template <reduction R, class Input>
  static void reduce_lines_into(call_name /*call*/, const place<cpu>& /*where*/, const R& reduction,
                                const Input& input, result_array<typename R::result> out,
                                const line_options& options = {}) {
    if (options.only_if != nullptr && *options.only_if == 0) {
      return;
    }
    on_cpu::checking_gathers(input, out, input.count, [&](const Input& own) {
      const first_defect found = on_cpu::reduce_lines<parts_for<R, Input>>(
          reduction, on_cpu::reader_of(own), on_cpu::tile_reader_of(own),
          on_cpu::line_layout::of(own), out);
      if (options.defects != nullptr) {
        options.defects->merge(found);
      }
    });
  }

  /// Room for up to tuning::table_bytes of a batch's tables, where reduce_lines and
  /// reduce_lines_into can read them. Nothing here waits.
  struct table_room {
    table_room(call_name /*call*/, const place<cpu>& /*where*/) {}

    /// If this is false, the other members must not be called.
    static bool is_available() { return true; }

    /// Returns the back end's address for these entries, which must outlive the room.
    template <class Entry>
    static const Entry* send(const Entry* entries, std::size_t /*count*/) {
      return entries;
    }

    /// Call this after the reduction that reads the tables.
    static void finish() {}
  };

  /// Sets out[i] = function(sources[i]...). Each array source either is `out` or does not overlap
  /// it.
  template <class Out, class Function, class... Sources>
  static void transform(call_name /*call*/, const place<cpu>& /*where*/, Out* out,
                        std::size_t count, const Function& function, Sources... sources) {
    if constexpr (functor_check<Out, Function, typename Sources::value_type...>::passed) {
      const std::size_t grain = divide_up(tuning::piece_bytes, sizeof(Out));
      parallel_for(count, grain, [&](std::size_t begin, std::size_t end) {
        in_default_environment([&] {
          if constexpr ((reads_axes<Sources> && ...) && sizeof...(Sources) != 0) {
            on_cpu::transform_runs(out, begin, end, function, detail::tuple_of(sources...));
          } else {
            on_cpu::transform(out, begin, end, function, on_cpu::settled(sources)...);
          }
        });
      });
    }
  }

  /// Calls function(i, spans...) for each i below `count`, in any order and perhaps concurrently.
  template <class Function, class... Spans>
  static void for_each_index(call_name /*call*/, const place<cpu>& /*where*/, std::size_t count,
                             const Function& function, Spans... spans) {
    if constexpr (index_functor_check<Function, Spans...>::passed) {
      const std::size_t grain =
          clamped(count / tuning::index_pieces, tuning::least_indices_in_piece,
                  tuning::most_indices_in_piece);
      parallel_for(count, grain, [&](std::size_t begin, std::size_t end) {
        in_default_environment([&] {
          Function own = function;
          for (std::size_t i = begin; i < end; ++i) {
            own(std::size_t{i}, spans...);
          }
        });
      });
    }
  }
};

} // namespace reckon::detail
