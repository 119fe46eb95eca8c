// Answers the packages' questions from the tables of types, operations and options.
#include "back_end.hpp"
#include "core.hpp"
#include "operations.hpp"
#include "options.hpp"
#include "types.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <stdexcept>
#include <string_view>

namespace reckon_core {

namespace {

static_assert(std::ranges::all_of(all_operations, [](const operation_facts& row) {
  return &facts_of(row.id) == &row;
}));

template <std::ranges::range Table>
const auto& row_named(const Table& table, std::string_view name) {
  for (const auto& row : table) {
    if (row.name == name) {
      return row;
    }
  }
  throw std::invalid_argument(message("the name \"", name, "\" is not known"));
}

bool takes_complex(operation what) {
  const family group = family_of(what);
  return what == operation::mean || what == operation::dot ||
         (!is_elementary(what) && group != family::moment && group != family::pair &&
          group != family::extreme && group != family::position);
}

} // namespace

std::string_view name_of(type element) { return facts_of(element).name; }
type type_named(std::string_view name) { return row_named(all_types, name).id; }
operation operation_named(std::string_view name) { return row_named(all_operations, name).id; }

const option& option_named(std::string_view name) { return row_named(all_options, name); }

std::size_t bytes_of(type element) { return facts_of(element).bytes; }

type result_type(const job& work, type element) {
  const family group = family_of(work.what);
  if (group == family::count || group == family::position) {
    return type::int64;
  }
  if (!is_whole(element)) {
    return group == family::squares || group == family::magnitudes ? part_of(element) : element;
  }
  if (work.min_count || is_elementary(work.what)) {
    return type::float64; // which has a NaN
  }
  switch (group) {
  case family::sum:
    return element == type::boolean || is_signed_integer(element) ||
                   (work.prefers_signed && element != type::uint64)
               ? type::int64
               : type::uint64;
  case family::pair:
    return work.what == operation::dot ? element : type::float64;
  case family::moment:
  case family::squares:
  case family::magnitudes:
    return type::float64;
  default:
    return element;
  }
}

void check_result_type(const job& work, type element, type wanted) {
  const family group = family_of(work.what);
  if (is_complex(element) ? !takes_complex(work.what)
                          : is_whole(element) && group == family::product) {
    throw type_error(
        message(facts_of(work.what).name, " does not take elements of type ", name_of(element)));
  }
  const type usual = result_type(work, element);
  if (is_complex(usual) && !is_complex(wanted)) {
    throw type_error(
        message("a result of type ", name_of(wanted), " would lose the imaginary parts"));
  }
  bool is_allowed = wanted == usual;
  if (group == family::sum || group == family::conversion) {
    is_allowed = true;
  } else if (is_elementary(work.what)) {
    is_allowed = facts_of(wanted).sort == kind::floating;
  } else if (group == family::product) {
    is_allowed = !is_whole(wanted);
  } else if (group == family::moment || group == family::pair || group == family::squares ||
             group == family::magnitudes) {
    is_allowed = is_complex(wanted) ? work.what == operation::mean || work.what == operation::dot
                                    : !is_whole(wanted) || is_whole(usual);
  }
  if (!is_allowed) {
    throw type_error(message(facts_of(work.what).name, " of ", name_of(element),
                             " cannot have the type ", name_of(wanted)));
  }
}

} // namespace reckon_core
