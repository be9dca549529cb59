#include "ulplab/optimizer/brief.h"

#include "ulplab/ir/builder.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/request/prepare.h"
#include "ulplab/search/examiner.h"

namespace ulplab::optimizer {
namespace {

constexpr uint64_t kChoiceSample = 1U << 16U;
constexpr size_t kLargestTable = 1024;  // bytes

size_t table_bytes(const meter::Candidate& candidate) {
  size_t bytes = 0;
  for (const lower::Step& step : candidate.lowered().steps)
    bytes += step.entries.size() * width_of(step.type) / 8;
  return bytes;
}

void refuse_more_inputs(std::string_view subject, int arity) {
  if (arity > 2)
    fail("optimize searches kernels of one or two inputs, and {} has {}; measure and choose take it",
         in_quotes(subject), meter::arity_text(arity));
}

meter::Candidate example_of(std::string_view expression, const meter::KernelOptions& options) {
  kernels::Kernel kernel{"kernel", {}, {}, exact::parse_expression(expression)};
  if (options.function)
    fail("{} is a function already, so leave out {}", in_quotes(expression), option_text("function"));
  refuse_more_inputs(expression, kernel.function.arity);
  const std::string& text = kernel.function.text;
  if (const std::string name = text.substr(0, text.ends_with("(x)") ? text.size() - 3 : text.size());
      has_item(exact::function_names(), name))
    kernel.source = name;
  const ir::Value x = input(kernel.program, options.dtype);
  if (kernel.function.arity == 2) input(kernel.program, options.dtype);
  kernel.program.result = x.index;
  const target::Target& target = *options.target;
  if (!target.has(ir::Op::mul, options.dtype) &&
      !(target.converts(options.dtype, Type::fp32) && target.converts(Type::fp32, options.dtype)))
    fail("{} has no {} arithmetic and cannot convert it to fp32 and back; use another dtype or target",
         printable(target.name), name_of(options.dtype));
  return prepare(std::move(kernel), options);
}

}  // namespace

Brief brief_of(std::string_view subject, const meter::KernelOptions& options,
               const search::Constraints& constraints, const Settings& settings,
               const search::SearchExecution& execution) {
  require_budget("optimize", constraints);
  if (options.result_type() != options.dtype)
    fail(
        "optimize searches kernels whose result has the type of their inputs, so it takes no other {}; "
        "measure and choose do",
        option_text("out_dtype"));
  if (is_byte(options.dtype))
    fail("optimize searches kernels in {}, not in {}; measure and choose take it",
         type_choices(float_types()), name_of(options.dtype));
  if (request::is_operator(subject, options.folder) || subject.find('#') != std::string::npos)
    fail(
        "{} is compiled code, and optimize rewrites programs; give it a .ulp file, a built-in or the "
        "function itself",
        in_quotes(subject));
  const std::string source(trim(subject.substr(0, subject.find(':'))));
  const kernels::Recipe* recipe = find_named(kernels::built_ins(), source);
  const bool built_in = recipe != nullptr;
  if (built_in) require_elementwise(exact::parse_expression(recipe->function));
  if (!built_in && lower_case(subject).find(".ulp") == std::string::npos) {
    Brief brief{example_of(subject, options)};
    if (settings.constants_only)
      fail(
          "{} needs a kernel whose constants to tune, and {} is only a function; give a .ulp file or a "
          "built-in",
          option_text("constants_only"), in_quotes(subject));
    if (!brief.example.cost()->fits)
      fail("no kernel can hold a tile of {} elements in the buffer of {}; lower {}",
           with_commas(options.tile), printable(options.target->name), option_text("tile"));
    return brief;
  }
  const std::vector<meter::Candidate> named = request::prepare(subject, options);
  refuse_more_inputs(subject, named[0].arity);
  if (named.size() > 1 && settings.constants_only) request::prepare_one(subject, options);
  Brief brief{named[0], named[0]};
  const score::InputSet inputs = inputs_for(named[0], search::full_coverage(named[0], constraints.coverage));
  if (settings.constants_only || (named.size() == 1 && !built_in)) return brief;

  search::Constraints quick = constraints;
  if (inputs.about() > kChoiceSample && !inputs.is_list()) {
    quick.coverage.exhaustive = false;
    quick.coverage.sample = kChoiceSample;
  }
  const search::Choice choice = choose(subject, options, quick, {execution.threads});
  if (named.size() > 1)
    brief.start = brief.example = (choice.best ? *choice.best : *choice.closest).candidate;
  for (const auto* result : {&choice.best, &choice.without_native, &choice.closest}) {
    if (*result) brief.others.push_back((*result)->candidate);
  }
  if (choice.next_cheaper) brief.others.push_back(choice.next_cheaper->result.candidate);
  std::erase_if(brief.others, [&](const meter::Candidate& other) {
    return table_bytes(other) > std::max(kLargestTable, table_bytes(*brief.start));
  });
  return brief;
}

}  // namespace ulplab::optimizer
