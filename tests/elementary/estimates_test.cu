// Each estimate's error against its stated bound, and the slow path, which chance seldom reaches.
#include "support/functions.hpp"

namespace elementary_estimates {

namespace own = reckon::detail::elementary;
using one = reckon::detail::doubles<1>;

struct findings {
  own::rough_estimate<one> rough;
  own::precise_estimate<one> precise;
  own::long_float<2> slow;
  own::long_float<4> slowest;
  bool is_special;
};

template <class Function, bool TakesTwo>
struct examine {
  template <class... Doubles>
  RECKON_HOST_DEVICE static findings of(Doubles... x) {
    const bool is_special = !reckon::detail::is_undecided(Function::special(x...));
    return {Function::rough(one(x)...), own::precise_alone<Function>((is_special ? 1 : x)...),
            is_special ? own::long_float<2>{} : Function::template slowly<2>(x...),
            is_special ? own::long_float<4>{} : Function::template slowly<4>(x...), is_special};
  }

  RECKON_HOST_DEVICE findings operator()(oracle::arguments x) const {
    if constexpr (TakesTwo) {
      return of(x.first, x.second);
    } else {
      return of(x.first);
    }
  }
};

template <class Backend, class Function, std::size_t Inputs>
std::vector<findings> findings_for(own::function_object<Function, Inputs> /*function*/,
                                   const std::vector<oracle::arguments>& inputs) {
  reckon::device_vector<findings, Backend> out(inputs.size(), reckon::uninitialized);
  reckon::transform(reckon::device_vector<oracle::arguments, Backend>(inputs), out,
                    examine<Function, Inputs == 2>{});
  return out.to_host();
}

/// RECKON_TEST_SAMPLES asks for a longer run, which also prints the worst errors.
inline std::size_t samples() {
  const char* const asked = std::getenv("RECKON_TEST_SAMPLES"); // NOLINT(concurrency-mt-unsafe)
  return asked != nullptr ? std::stoul(asked) : 3000;
}

/// The greatest error as a share of its bound.
struct worst_share {
  double share = 0;
  oracle::arguments at{};
  std::size_t count = 0;

  void note(oracle::arguments x, double error, double bound) {
    if (++count; !(error <= share * bound)) {
      share = error / bound;
      at = x;
    }
  }

  void check(std::string_view name, std::string_view what) const {
    CAPTURE(name, what, testing::bits(at.first), testing::bits(at.second));
    CHECK(share <= 1);
    CHECK(count > samples() / 3);
    if (samples() != 3000) {
      WARN(name << ' ' << what << ": " << share << " of the bound");
    }
  }
};

/// Returns the error, in units of 2^exponent.
template <int Size>
double error_of(std::string_view name, oracle::arguments x, const own::long_float<Size>& found) {
  std::vector<double> parts;
  for (int half = 0; half < 2 * Size; ++half) {
    const auto bits = static_cast<std::uint32_t>(found.words[half / 2] >> (half % 2 * 32));
    parts.push_back(std::ldexp(found.negative ? -1.0 * bits : bits, 32 * half - 64 * Size));
  }
  return oracle::function_error(name, x, parts, found.exponent);
}

BACKEND_TEST("a rough estimate is within its bound", "[math]") {
  testing::for_each_function([](std::string_view name, const auto& function) {
    const auto inputs = testing::inputs_for<float>(name, samples());
    const auto all = findings_for<TestType>(function, inputs);
    worst_share worst;
    for (std::size_t i = 0; i < all.size(); ++i) {
      // Beyond these, an input may be moved to another whose result rounds alike.
      const double value = all[i].rough.value.at[0];
      if (std::fabs(value) > 0x1p-160 && std::fabs(value) < 0x1p130 &&
          (name != "erf" || std::fabs(inputs[i].first) <= 4)) {
        worst.note(inputs[i], oracle::function_error(name, inputs[i], {&value, 1}),
                   std::fabs(value) * (all[i].rough.error.at[0] - 0x1p-51));
      }
    }
    worst.check(name, "rough");
  });
}

BACKEND_TEST("a precise estimate and the slow paths are within their bounds", "[math]") {
  testing::for_each_function([](std::string_view name, const auto& function) {
    const auto inputs = testing::inputs_for<double>(name, samples());
    const auto all = findings_for<TestType>(function, inputs);
    worst_share precise;
    worst_share slow;
    worst_share slowest;
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto& [value, error, twos] = all[i].precise;
      const own::long_float<4>& found = all[i].slowest;
      if (all[i].is_special) {
        continue;
      }
      const double right = oracle::function_value(name, inputs[i], testing::format_of<double>);
      wrong += testing::bits(found.template rounded<double>()) == testing::bits(right) ? 0U : 1U;
      if (std::abs(found.exponent) > 1200) {
        continue;
      }
      if (const double parts[] = {value.high.at[0], value.low.at[0]};
          !std::isnan(parts[0] + parts[1] + error.at[0])) {
        precise.note(inputs[i],
                     oracle::function_error(name, inputs[i], parts, static_cast<int>(twos.at[0])),
                     error.at[0]);
      } else if (name == "sin" || name == "cos") { // which have one for every such input
        ++wrong;
      }
      slow.note(inputs[i], error_of(name, inputs[i], all[i].slow),
                std::ldexp(1, -own::good_bits_of_128));
      // A tiny angle is its ratio, which is nearer to no tie than the difference.
      const double bound = name == "atan2" && found.exponent < -60 ? 0x1p-140 : 0x1p-190;
      slowest.note(inputs[i], error_of(name, inputs[i], found), bound);
    }
    precise.check(name, "precise");
    slow.check(name, "slow");
    slowest.check(name, "slowest");
    CAPTURE(name);
    CHECK(wrong == 0);
  });
}

} // namespace elementary_estimates
