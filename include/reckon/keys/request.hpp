// Runs a reduction that has one result for each bin, and reports a bad key.
#pragma once

#include <reckon/dispatch/key_at.hpp>
#include <reckon/dispatch/reduce.hpp>
#include <reckon/keys/call.hpp>

#include <cstring>
#include <vector>

#pragma GCC visibility push(hidden)
namespace reckon::detail {

/// Throws size_error if the status has a bad key. Only the back end can read that key.
template <class Backend, class View>
void check_keys(call_name call, const place<Backend>& where, const plain_keys<View>& keys,
                std::size_t bins, const keyed_status& status) {
  if (status.first_bad.get() == npos) {
    return;
  }
  const auto key = detail::key_at(call, where, detail::table_of(keys.view), status.first_bad.get());
  fail<size_error>(call, "the key at index ", status.first_bad.get(), " is ", key,
                   ", but there are ", bins, " bins, numbered from 0");
}

/// A key_index has checked its keys already.
template <class Backend>
void check_keys(call_name /*call*/, const place<Backend>& /*where*/,
                const indexed_keys<Backend>& /*keys*/, std::size_t /*bins*/,
                const keyed_status& /*status*/) {}

/// `count` results in a back end's memory, and directly after them the call's status.
template <class T, class Backend>
class keyed_results {
public:
  keyed_results(call_name call, std::size_t count, const place<Backend>& where)
      : call_(call), where_(where), result_bytes_(bytes_of<T>(call, count)),
        memory_(call, padding() + bytes(), where) {}

  [[nodiscard]] std::size_t bytes() const { return result_bytes_ + sizeof(keyed_status); }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.data() + padding()); }
  [[nodiscard]] keyed_status* status() const {
    return reinterpret_cast<keyed_status*>(memory_.data() + padding() + result_bytes_);
  }

  /// Waits, and returns the status. If `all` is not null, all the bytes() are copied there too.
  keyed_status download(void* all = nullptr) const {
    if (all == nullptr) {
      return detail::downloaded(call_, status(), where_);
    }
    keyed_status found{};
    runtime<Backend>::download(call_, all, data(), bytes(), where_);
    std::memcpy(&found, static_cast<std::byte*>(all) + result_bytes_, sizeof found);
    return found;
  }

private:
  /// The bytes before the results that align the status. They are a multiple of T's alignment.
  [[nodiscard]] std::size_t padding() const { return (0 - result_bytes_) % alignof(keyed_status); }

  call_name call_;
  place<Backend> where_;
  std::size_t result_bytes_;
  temporary_array<std::byte, Backend> memory_;
};

/// A bad key makes every result worthless, so no more work is needed.
inline verdict verdict_on(const keyed_status& status) {
  return status.any_undecided == 0 || status.first_bad.get() != npos ? verdict::decided
                                                                     : verdict::undecided;
}

template <class Result, reduction R, class View>
struct keyed_request : request<Result, R, View> {
  using base = request<Result, R, View>;
  using base::call, base::reduction, base::input, base::groups;
  using backend = base::backend;
  using group_result = R::result;
  using work = keyed_call<R, View, false>;
  static constexpr bool checks_input = true; // with no bins, every key is bad

  [[nodiscard]] std::size_t count() const { return input.first().layout().results(); }

  void download(const place<backend>& where, std::vector<Result>& results) {
    const keyed_results<Result, backend> there(call, count(), where);
    // A few results come with the status, which saves a second wait.
    const bool are_few = groups == 1 && there.bytes() <= tuning::small_stage_bytes;
    if (are_few) {
      results.resize(divide_up(there.bytes(), sizeof(Result)), zero_value<Result>());
    }
    keyed_status status{};
    const auto look = [&status, &there, &results, are_few](verdict& found) {
      status = there.download(are_few ? results.data() : nullptr);
      found = verdict_on(status);
    };
    work(call, where, reduction, input, there.status())
        .template run<groups>(reinterpret_cast<group_result*>(there.data()), nullptr, look);
    detail::check_keys(call, where, input.first().keys, input.first().bins, status);
    check_lines(call, status.defects, 0);
    results.resize(count(), zero_value<Result>());
    if (!are_few && !results.empty()) {
      runtime<backend>::download(call, results.data(), there.data(), count() * sizeof(Result),
                                 where);
    }
  }

  void write(const place<backend>& where, Result* out) {
    auto* const results = reinterpret_cast<group_result*>(out);
    if (work small(call, where, reduction, input, nullptr);
        groups == 1 && small.suits_one_launch()) {
      small.template run_at_once<1>(results, nullptr, {});
      return;
    }
    // A call that runs out of memory must leave `out` as it was.
    const std::size_t size = count() * groups;
    const keyed_results<group_result, backend> there(call, work::allocates_late ? size : 0, where);
    const auto look = [](verdict& /*found*/) {};
    work(call, where, reduction, input, there.status())
        .template run<groups>(work::allocates_late ? there.data() : results, nullptr, look);
    const std::size_t indices =
        work::allocates_late ? size : smaller(size, tuning::indices_for_a_fill);
    kernels<backend>::for_each_index(
        call, where, indices,
        publish_results<group_result>{work::allocates_late ? there.data() : nullptr,
                                      {results, 1},
                                      size,
                                      indices,
                                      there.status()});
  }
};

template <class Values, class Keys>
struct request_choice<keyed_leaf<Values, Keys>> {
  static constexpr bool is_by_component = true;
  template <class Result, class R, class View>
  using type = keyed_request<Result, R, View>;
};

} // namespace reckon::detail
#pragma GCC visibility pop
