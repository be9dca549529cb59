#include "ulplab/host/compiler.h"

#include <unistd.h>

#include <cctype>
#include <cstdlib>

#include "ulplab/host/build_cache.h"
#include "ulplab/host/cache.h"
#include "ulplab/host/child.h"
#include "ulplab/host/source_file.h"

namespace ulplab::host {
namespace {

namespace fs = std::filesystem;
using Product = Compilation::Product;

constexpr std::chrono::seconds kTimeLimit(120);

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one
  return value == nullptr ? "" : value;
}

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos)
    return is_program(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  const std::string search = variable("PATH");
  for (const fs::path folder : split(search.empty() ? "/usr/local/bin:/usr/bin:/bin" : search, ":")) {
    if (is_program(folder / name)) return fs::absolute(folder / name);
  }
  return {};
}

// $CXX is a program, or a program and its first arguments: "ccache g++".
Words compiler_command(const std::string& subject, bool by_clang) {
  const std::string chosen(trim(variable("CXX")));
  if (const auto program = find_program(!chosen.empty() ? chosen : by_clang ? "clang++" : "c++"))
    return {program->string()};
  if (chosen.empty())
    fail("{} needs a C++ compiler, and there is no c++ on the PATH; install g++ or set CXX", subject);
  Words words = split(chosen, " ");
  std::erase(words, "");
  const std::optional<fs::path> program = find_program(words.front());
  if (!program)
    fail("cannot find the C++ compiler {} that CXX names; correct or unset CXX", in_quotes(chosen));
  words.front() = program->string();
  return words;
}

// Removes each . and .. from the path, unless a symbolic link would then make it name another file.
fs::path absolute_path(const fs::path& path) {
  const fs::path whole = fs::absolute(path.empty() ? "." : path);
  std::error_code ignored;
  return fs::equivalent(whole, whole.lexically_normal(), ignored) ? whole.lexically_normal() : whole;
}

void check_definition(const std::string& definition) {
  const std::string name = definition.substr(0, definition.find_first_of("=("));
  const bool is_name =
      !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!is_name || definition.find_first_of("\r\n") != std::string::npos)
    fail("{} {} is no definition; write NAME or NAME=VALUE", option_text("define"), in_quotes(definition));
}

Words flags_for(const Compilation& compilation) {
  Words flags = compilation.flags;
  flags.insert(flags.end(), {compilation.optimise ? "-O1" : "-O0", "-ffp-contract=off", "-pipe",
                             "-fdiagnostics-color=never", "-fmessage-length=0"});
  if (compilation.product == Product::preprocessed) flags.emplace_back("-E");
  if (compilation.product == Product::object) flags.emplace_back("-c");
  if (compilation.product == Product::library) {
    flags.insert(flags.end(), {"-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-Bsymbolic", "-Wl,-z,defs"});
    // A function that lacks its return would run on into whatever code comes next.
    flags.insert(flags.end(), {"-fsanitize=return", "-fsanitize-undefined-trap-on-error"});
  }
  for (const std::string& definition : compilation.definitions) {
    check_definition(definition);
    flags.push_back("-D" + definition);
  }
  if (!compilation.own_headers.empty()) flags.push_back("-I" + compilation.own_headers.string());
  for (const fs::path& folder : compilation.include_folders)
    flags.push_back("-I" + absolute_path(folder).string());
  flags.insert(flags.end(), compilation.objects.begin(), compilation.objects.end());
  return flags;
}

std::string key_of(const Words& command, const std::string& text) {
  Words parts = command;
  std::error_code ignored;
  for (const std::string& word : command) {
    if (word.starts_with('-')) break;
    const fs::path program = fs::canonical(find_program(word).value_or(word), ignored);
    parts.push_back(fmt::format("{} {} {}", program.string(), fs::file_size(program, ignored),
                                fs::last_write_time(program, ignored).time_since_epoch().count()));
  }
  parts.insert(parts.end(), {variable("CPATH"), variable("CPLUS_INCLUDE_PATH"), text});
  return content_hash(join(parts, std::string_view("\0", 1)));
}

// The prerequisites of the make rule that -MD writes.
Words prerequisites(std::string_view rule) {
  Words files(1);
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\\n") continue;
    if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "\\:" || pair == "$$") {
      files.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  std::erase(files, "");
  return files;
}

std::string_view file_name_of(Product product) {
  constexpr std::string_view kProductNames[] = {"product.ii", "product.so", "product", "product.o"};
  return kProductNames[static_cast<size_t>(product)];
}

}  // namespace

fs::path compile(const Compilation& compilation) {
  const std::string subject = printable(compilation.subject);
  Words command = compiler_command(subject, compilation.by_clang);
  std::ranges::copy(flags_for(compilation), std::back_inserter(command));
  const std::string key = key_of(command, compilation.text);
  const std::optional<fs::path> known = find_product(key);
  if (known && (compilation.product != Product::program || is_program(*known))) return *known;

  const ScratchFolder scratch;
  const fs::path unit =
      scratch.write("unit.cpp", fmt::format("#line 1 \"{}\"\n{}\n", kUnitName, compilation.text));
  const fs::path rule = scratch.folder() / "rule";
  BuildResult built{
      scratch.folder() / file_name_of(compilation.product), std::chrono::system_clock::now(), {}, {}};
  std::ranges::transform(compilation.include_folders, std::back_inserter(built.include_folders),
                         absolute_path);
  command.insert(command.end(), {"-MD", "-MT", "product", "-MF", rule, "-o", built.product, unit});
  const Child compiler{command, kTimeLimit, {"LC_ALL=C", "TMPDIR=" + scratch.folder().string()}};
  const Ending ending = run_child(compiler);
  if (ending.how != Ending::How::exited)
    fail("{}: the compiler {} {}", subject, in_quotes(command.front()), ending_text(ending, compiler));
  if (!ending.succeeded()) throw CompilerOutput(subject, ending.output);
  if (!fs::exists(built.product) || !fs::exists(rule))
    fail("{} compiled nothing; set CXX to g++ or clang++", in_quotes(command.front()));

  for (const std::string& file : prerequisites(bytes_of(rule).value_or(""))) {
    const bool is_own =
        !compilation.own_headers.empty() && file.starts_with(compilation.own_headers.native());
    if (file != unit.native() && !is_own) built.included.emplace_back(file);
  }
  return keep_product(key, built);
}

bool can_turn_to_clang() { return trim(variable("CXX")).empty() && find_program("clang++"); }

std::string include_line(const fs::path& file) {
  const std::string name = absolute_path(file).string();
  // An #include has no escapes.
  if (name.find_first_of("\"\r\n") == std::string::npos) return fmt::format("#include \"{}\"\n", name);
  if (name.find_first_of(">\r\n") == std::string::npos) return fmt::format("#include <{}>\n", name);
  fail("C++ cannot include {}, as its path has a line break, or both \" and >; rename it", in_quotes(name));
}

}  // namespace ulplab::host
