// Inputs with keys, made from the lines that their bins should have.
#pragma once

#include "every_reduction.hpp"

#include <reckon/by_key.hpp>

#include <algorithm>
#include <cstddef>
#include <random>
#include <vector>

namespace testing {

/// The rows of all the bins, shuffled together. Each bin's own rows keep their order.
struct shuffled_rows {
  std::vector<int> keys;
  std::vector<std::vector<std::size_t>> rows_of; ///< for each bin

  explicit shuffled_rows(const std::vector<std::size_t>& lengths) : rows_of(lengths.size()) {
    for (std::size_t bin = 0; bin < lengths.size(); ++bin) {
      keys.insert(keys.end(), lengths[bin], static_cast<int>(bin));
    }
    std::ranges::shuffle(keys, std::mt19937_64(keys.size()));
    for (std::size_t row = 0; row < keys.size(); ++row) {
      rows_of[static_cast<std::size_t>(keys[row])].push_back(row);
    }
  }

  /// Turns positions within a line of this bin into rows.
  template <class T>
  void renumber(oracle::statistics<T>& line, std::size_t bin) const {
    if (line.argmin != reckon::npos) {
      line.argmin = rows_of[bin][line.argmin];
      line.argmax = rows_of[bin][line.argmax];
    }
  }
};

template <class T>
struct keyed_data : shuffled_rows {
  std::vector<T> values;

  explicit keyed_data(const lines<T>& bins) : shuffled_rows(lengths_of(bins)), values(keys.size()) {
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      for (std::size_t i = 0; i < bins[bin].size(); ++i) {
        values[rows_of[bin][i]] = bins[bin][i];
      }
    }
  }

  template <class Result>
  [[nodiscard]] expectations<Result> renumbered(expectations<Result> expected) const {
    for (std::size_t bin = 0; bin < expected.size(); ++bin) {
      renumber(expected[bin], bin);
    }
    return expected;
  }

private:
  static std::vector<std::size_t> lengths_of(const lines<T>& bins) {
    std::vector<std::size_t> lengths(bins.size());
    std::ranges::transform(bins, lengths.begin(), [](const auto& bin) { return bin.size(); });
    return lengths;
  }
};

/// Mostly short and empty bins, some of a few hundred rows, and one hot bin.
inline std::size_t mixed_length(std::size_t bin) {
  return bin == 3 ? 40'001 : bin % 211 == 5 ? bin % 1300 : bin * bin % (bin < 5000 ? 7 : 2);
}

} // namespace testing
