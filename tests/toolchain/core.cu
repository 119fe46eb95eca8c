// Instantiates some of the packages' core for the GPU. It is compiled and linted, and never run.
#include "append_totals.hpp"
#include "convert.hpp"
#include "copies.hpp"
#include "find.hpp"
#include "formulas.hpp"
#include "reduce_any.hpp"
#include "reduce_axes.hpp"
#include "reduce_keys.hpp"
#include "reduce_windows.hpp"
#include "scan.hpp"

namespace reckon_core {

template void map_elements(const map_job&, const stream<reckon::gpu>&);
template void copy_elements(const copy_job&, const stream<reckon::gpu>&);
template void
reduce_any<reckon::gpu, grouping::keys, general_form::ordered>(const job&, void*,
                                                               const stream<reckon::gpu>&);
template void refuse_key(const job&, std::size_t, const stream<reckon::gpu>&);
template void convert_numbers(const conversion&, const stream<reckon::gpu>&);
template void pack(const array&, void*, const stream<reckon::gpu>&);
template bool reduce_axes<reckon::gpu, type::boolean>(const job&, const stream<reckon::gpu>&);
template void scan<reckon::gpu, type::int8>(const job&, const stream<reckon::gpu>&);

} // namespace reckon_core
