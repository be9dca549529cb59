#include "ulplab/dump/instruction_dump.h"

#include <algorithm>
#include <numeric>

#include "ulplab/base/error.h"
#include "ulplab/dump/dump_set.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"

namespace ulplab::dump {

std::vector<Bits> read_instruction_dump(Type dtype, const std::optional<DumpName>& input,
                                        const DumpName& got) {
  constexpr size_t kPatterns = size_t{1} << 16U;
  constexpr size_t kMostValues = 16 * kPatterns;
  constexpr Bits kUnseen = ~Bits{0};
  const DefaultFloatEnvironment environment;
  const Format format = format_of(dtype);
  const std::string file = in_quotes(got.text());
  const std::string advice =
      fmt::format("run the device on what `ulplab inputs --dtype {}` writes", name_of(dtype));
  DumpSet dumps(input ? std::vector{*input} : std::vector<DumpName>(), got, dtype);
  std::vector<Bits> x(kMostValues + 1);
  std::vector<Bits> y(kMostValues + 1);
  std::iota(x.begin(), x.end(), 0);
  if (input) dumps.read(0, x);
  if (dumps.read(dumps.files() - 1, y) > kMostValues)
    fail("{} is longer than the limit of {} values for an instruction's dump", file,
         with_commas(kMostValues));
  y.resize(dumps.finish());
  if (dumps.has_too_few_digits())
    fail(
        "the text of {} has too few digits to tell {} values apart, so it defines no instruction; save its "
        "bits",
        file, name_of(dtype));
  if (!input && y.size() != kPatterns)
    fail("{} has {} values, and an instruction's dump has all 65536 of {}; {}", file, y.size(),
         name_of(dtype), advice);

  std::vector<Bits> outputs(kPatterns, kUnseen);
  for (size_t i = 0; i < y.size(); ++i) {
    const Bits output = format.is_nan(y[i]) ? format.quiet_nan() : y[i];
    Bits& entry = outputs[x[i]];
    if (entry != kUnseen && entry != output)
      fail("{} gives both {} and {} for the input {}, so it defines no instruction", file,
           bits_text(dtype, entry), bits_text(dtype, output), bits_text(dtype, x[i]));
    entry = output;
  }
  if (const auto missing = std::ranges::find(outputs, kUnseen); missing != outputs.end())
    fail("{} covers {} of the 65536 inputs of {}, and lacks {}; {}", file,
         kPatterns - std::ranges::count(outputs, kUnseen), name_of(dtype),
         bits_text(dtype, static_cast<Bits>(missing - outputs.begin())), advice);
  return outputs;
}

}  // namespace ulplab::dump
