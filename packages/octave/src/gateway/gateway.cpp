// The MEX file reckon_core. Each of the package's functions and methods is one call of it:
//
//   [...] = reckon_core(name, ...)   does what the MATLAB function of that name does
//   reckon_core(description)         frees the memory of a reckon.array
#include "accumarray.hpp"
#include "arguments.hpp"
#include "assignment.hpp"
#include "functions.hpp"
#include "indexing.hpp"
#include "operators.hpp"
#include "pairs.hpp"
#include "products.hpp"
#include "questions.hpp"
#include "reductions.hpp"
#include "series.hpp"
#include "shaping.hpp"

#include <reckon/mex.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace reckon_matlab {

namespace {

struct function {
  void (*run)(const call&);
  std::size_t most_outputs = 1;
};

constexpr std::size_t any_number = reckon::npos;

const function& function_named(std::string_view name) {
  using x = const value&;
  static const std::unordered_map<std::string_view, function> all{
      {"sum", {sum}},
      {"mean", {mean}},
      {"var", {spread<operation::variance>, 2}},
      {"std", {spread<operation::stddev>, 2}},
      {"min", {extreme<operation::min>, 2}},
      {"max", {extreme<operation::max>, 2}},
      {"any", {any_or_all<false>}},
      {"all", {any_or_all<true>}},
      {"sumsq", {sum_of_squares}},
      {"norm", {norm}},
      {"vecnorm", {vector_norms}},
      {"dot", {dot}},
      {"cov", {covariance}},
      {"corr", {correlation}},
      {"accumarray", {accumulate}},
      {"cumsum", {running_sum}},
      {"movsum", {moving<operation::sum>}},
      {"movmean", {moving<operation::mean>}},
      {"movvar", {moving<operation::variance>}},
      {"movstd", {moving<operation::stddev>}},
      {"movmin", {moving<operation::min>}},
      {"movmax", {moving<operation::max>}},

      {"plus", {binary<formula::plus>}},
      {"minus", {binary<formula::minus>}},
      {"times", {binary<formula::times>}},
      {"rdivide", {binary<formula::divide>}},
      {"ldivide", {left_divide}},
      {"mtimes", {matrix_product}},
      {"mrdivide", {divide_by_scalar}},
      {"power", {power<false>}},
      {"mpower", {power<true>}},
      {"uplus", {unary_plus}},
      {"uminus", {unary<formula::negative>}},
      {"abs", {unary<formula::absolute>}},
      {"sqrt", {unary<formula::root>}},
      {"floor", {unary<formula::floor>}},
      {"ceil", {unary<formula::ceil>}},
      {"round", {unary<formula::round>}},
      {"eq", {relation<formula::equal>}},
      {"ne", {relation<formula::unequal>}},
      {"lt", {relation<formula::less>}},
      {"le", {relation<formula::at_most>}},
      {"gt", {relation<formula::less, true>}},
      {"ge", {relation<formula::at_most, true>}},
      {"and", {relation<formula::both>}},
      {"or", {relation<formula::either>}},
      {"xor", {relation<formula::only_one>}},
      {"not", {logical_not}},
      {"isnan", {is_nan}},
      {"double", {convert<type::float64>}},
      {"single", {convert<type::float32>}},

      {"exp", {function_of_one<operation::exp>}},
      {"expm1", {function_of_one<operation::expm1>}},
      {"log", {function_of_one<operation::log>}},
      {"log1p", {function_of_one<operation::log1p>}},
      {"rsqrt", {function_of_one<operation::rsqrt>}},
      {"sin", {function_of_one<operation::sin>}},
      {"cos", {function_of_one<operation::cos>}},
      {"tanh", {function_of_one<operation::tanh>}},
      {"erf", {function_of_one<operation::erf>}},
      {"erfc", {function_of_one<operation::erfc>}},
      {"atan2", {angle_of}},
      {"logsumexp", {of_logits<operation::logsumexp>}},
      {"softmax", {of_logits<operation::softmax>}},
      {"log_softmax", {of_logits<operation::log_softmax>}},
      {"fill_uniform", {random_like<operation::fill_uniform>}},
      {"fill_normal", {random_like<operation::fill_normal>}},

      {"array", {upload}},
      {"gather", {gather, any_number}},
      {"zeros", {fill<0>}},
      {"ones", {fill<1>}},
      {"reshape", {reshape}},
      {"transpose", {transpose<false>}},
      {"ctranspose", {transpose<true>}},
      {"vertcat", {join_along<0>}},
      {"horzcat", {join_along<1>}},
      {"cat", {cat}},
      {"subsref", {index}},
      {"subsasgn", {assign}},
      {"delete", {delete_elements}},
      {"subsindex", {as_index}},
      {"end", {last_index}},

      {"has_gpu", {[](const call& c) { c.give(core::has_gpu()); }}},
      {"size", {size, any_number}},
      {"size_equal", {size_equal}},
      {"underlyingType", {underlying_type}},
      {"numel", {ask<[](x a) { return a.count(); }>}},
      {"ndims", {ask<[](x a) { return a.size.size(); }>}},
      {"length", {ask<[](x a) { return a.count() != 0 ? std::ranges::max(a.size) : 0; }>}},
      {"rows", {ask<[](x a) { return a.size[0]; }>}},
      {"columns", {ask<[](x a) { return a.size[1]; }>}},
      {"isempty", {ask<[](x a) { return a.count() == 0; }>}},
      {"isscalar", {ask<[](x a) { return a.is_scalar(); }>}},
      {"isvector", {ask<[](x a) { return a.is_vector(); }>}},
      {"isrow", {ask<[](x a) { return a.is_matrix() && a.size[0] == 1; }>}},
      {"iscolumn", {ask<[](x a) { return a.is_matrix() && a.size[1] == 1; }>}},
      {"ismatrix", {ask<[](x a) { return a.is_matrix(); }>}},
      {"issquare", {ask<[](x a) { return a.is_matrix() && a.size[0] == a.size[1]; }>}},
      {"iscomplex", {ask<[](x a) { return a.is_complex(); }>}},
      {"isreal", {ask<[](x a) { return !a.is_complex(); }>}},
      {"isfloat", {ask<[](x a) { return !core::is_whole(a.element); }>}},
      {"isinteger", {ask<[](x a) { return is_integer(a.element); }>}},
      {"isnumeric", {ask<[](x a) { return a.element != type::boolean; }>}},
      {"islogical", {ask<[](x a) { return a.element == type::boolean; }>}},
      {"isbool", {ask<[](x a) { return a.element == type::boolean; }>}}};
  const auto found = all.find(name);
  if (found == all.end()) {
    fail(unsupported,
         "a reckon.array does not have this; use gather(d), which is an ordinary array");
  }
  return found->second;
}

void run(inputs in, std::span<mxArray*> out, in_mex::report& error) {
  if (!in.empty() && mxIsUint64(in[0])) {
    // A user's MEX file may have released the array already, and that is no error.
    in_mex::shared_registry().erase(reckon::mex::view<std::uint64_t>(in[0])[0]);
    return;
  }
  const std::string name =
      text_of(reckon::mex::arguments(static_cast<int>(in.size()), in.data())[0]);
  try {
    const function& chosen = function_named(name);
    if (out.size() > chosen.most_outputs) {
      fail(invalid_argument, "there are too many outputs");
    }
    chosen.run({name, in.subspan(1), out});
  } catch (const failure& caught) {
    error = in_mex::report_of(caught.identifier,
                              reckon::detail::text("reckon.", name, ": ", caught.what()).c_str());
  }
}

} // namespace

} // namespace reckon_matlab

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  reckon::detail::in_mex::report error;
  reckon::mex::gateway([&] {
    reckon_matlab::run({prhs, static_cast<std::size_t>(nrhs)},
                       {plhs, static_cast<std::size_t>(std::max(nlhs, 1))}, error);
  });
  if (error.identifier != nullptr) {
    mexErrMsgIdAndTxt(error.identifier, "%s", error.message);
  }
}
