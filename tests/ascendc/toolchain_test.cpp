#include "ulplab/ascendc/source/toolchain.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <csignal>
#include <future>

#include "support/files.h"
#include "support/lab.h"
#include "support/variable.h"
#include "ulplab/host/child.h"

namespace ulplab::ascendc {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using test::Folder;
using test::Variable;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Toolchain : public testing::Test {
 protected:
  host::Compilation program(const std::string& name, std::string_view text) const {
    return {host::Compilation::Product::program, host::include_line(folder.write(name, text))};
  }

  std::string error_in(std::string_view text) const {
    const host::Compilation library{.text = host::include_line(folder.write("op.cpp", text)),
                                    .subject = "Op"};
    return test::error_from([&] { compile_ascendc(library); });
  }

  std::string at_line(int line) const { return folder.path("op.cpp") + ":" + std::to_string(line) + ": "; }

  Folder folder;
  Folder cache;
  Variable cache_variable{"ULPLAB_CACHE", cache.path("a cache")};
};

host::Ending run(const host::Compilation& compilation) {
  return host::run_child({{compile_ascendc(compilation)}, 60s});
}

TEST_F(Toolchain, CompilesOnceUntilAnIncludedFileChanges) {
  folder.write("value.h", "#define VALUE 3\n");
  const host::Compilation compilation =
      program("main.cpp", "#include \"value.h\"\nint main() { return VALUE; }");
  const fs::path first = compile_ascendc(compilation);
  const auto written = fs::last_write_time(first);
  folder.write("value.h", "#define VALUE 3\n");
  EXPECT_EQ(fs::last_write_time(compile_ascendc(compilation)), written);

  const auto old_time = fs::last_write_time(folder.path("value.h"));
  fs::last_write_time(folder.write("value.h", "#define VALUE 4\n"), old_time);
  EXPECT_NE(compile_ascendc(compilation), first);
  EXPECT_EQ(run(compilation).code, 4);
}

TEST_F(Toolchain, SeesANewFileThatShadowsAnIncludedOne) {
  const Folder near;
  const Folder far;
  far.write("value.h", "#define VALUE 1\n");
  host::Compilation compilation = program("main.cpp", "#include \"value.h\"\nint main() { return VALUE; }");
  compilation.include_folders = {near.path(), far.path()};
  EXPECT_EQ(run(compilation).code, 1);
  near.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(run(compilation).code, 2);
  folder.write("value.h", "#define VALUE 3\n");
  EXPECT_EQ(run(compilation).code, 3);
}

TEST_F(Toolchain, SurvivesConcurrentRunsAndDamageToEveryFile) {
  host::Compilation compilation =
      program("main.cpp", "#include <securec.h>\nint main() { return EOK + VALUE; }");
  compilation.definitions = {"VALUE=2 + 5"};
  auto other = std::async(std::launch::async, [&] { return compile_ascendc(compilation); });
  const fs::path product = compile_ascendc(compilation);
  EXPECT_EQ(other.get(), product);
  fs::resize_file(product, 100);
  EXPECT_EQ(run(compilation).code, 7);
  for (const auto& entry : fs::recursive_directory_iterator(cache.path())) {
    if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
  }
  EXPECT_EQ(run(compilation).code, 7);
}

TEST_F(Toolchain, TakesAnyFileNameAndEncoding) {
  for (const std::string name : {"a b:c'$(x)#\\算子>.cpp", "say \"x\".cpp"}) {
    const host::Compilation compilation = program(
        name,
        "\xef\xbb\xbf// \xcb\xe3\xd7\xd3\r\nint main() {\r\n  __builtin_printf(\"%s\", __FILE__);\r\n}\r\n");
    const auto written = fs::last_write_time(compile_ascendc(compilation));
    EXPECT_EQ(run(compilation).output, folder.path(name));
    EXPECT_EQ(fs::last_write_time(compile_ascendc(compilation)), written);
  }
}

TEST_F(Toolchain, MakesALibraryThatCallsItsOwnFunctions) {
  const fs::path library = compile_ascendc({.text = R"(
      extern "C" __attribute__((noinline)) int rand() { return 41; }
      extern "C" __attribute__((visibility("default"))) int entry() { char narrow{rand()}; return narrow; })"});
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  ASSERT_NE(handle, nullptr);
  EXPECT_EQ(reinterpret_cast<int (*)()>(dlsym(handle, "entry"))(), 41);
  dlclose(handle);
}

TEST_F(Toolchain, KeepsLineMarkers) {
  const std::string file = folder.write("op.cpp", "int x = N;");
  EXPECT_THAT(test::contents_of(compile_ascendc(
                  {host::Compilation::Product::preprocessed, host::include_line(file), {"N=5"}})),
              HasSubstr("# 1 \"" + file + "\" 1\nint x = 5;"));
}

TEST_F(Toolchain, NamesWhatIsMissing) {
  EXPECT_THAT(
      error_in("namespace AscendC {}\nvoid f() { AscendC::Conv3d(1);\nSoftMax(2); }"),
      AllOf(StartsWith(at_line(2)), HasSubstr("API AscendC::Conv3d"), HasSubstr("SoftMax (op.cpp:3)")));
  EXPECT_THAT(error_in("namespace AscendC { template <class T> struct Tensor {}; }\n"
                       "template <class T> void f(AscendC::Tensor<T> t) {\nt.Fold(); }\n"
                       "void g() { f<int>({}); }"),
              AllOf(StartsWith(at_line(3)), HasSubstr("API AscendC::Tensor::Fold")));
  EXPECT_THAT(error_in("\n#include \"lib/no_such_intf.h\"\n"),
              AllOf(StartsWith(at_line(2)), HasSubstr("'lib/no_such_intf.h'"),
                    HasSubstr("its folder with 'include'")));
  EXPECT_THAT(error_in("DTYPE_X x;"), AllOf(StartsWith(at_line(1)), HasSubstr(R"(define = "DTYPE_X=half")")));
  EXPECT_THAT(error_in("int f();\nint x = f();"), StartsWith("Op: f() is used and defined nowhere"));
}

TEST_F(Toolchain, ExplainsOtherMistakesInOneLine) {
  EXPECT_THAT(error_in("void k(int);\nvoid go() { k<<<8, nullptr, 0>>>(1); }"),
              AllOf(StartsWith(at_line(2)), HasSubstr("#ifndef ASCENDC_CPU_DEBUG")));
  EXPECT_THAT(
      error_in("int f() {\n  return count + other;\n}"),
      AllOf(StartsWith(at_line(2)), HasSubstr("'count'"), Not(HasSubstr("API")), Not(HasSubstr("\n"))));
  EXPECT_THAT(error_in(std::string_view("\xff\xfei\0n\0t\0", 8)), HasSubstr("UTF-16"));
  EXPECT_THAT(test::error_from([] { compile_ascendc({.text = "", .definitions = {"1x"}}); }),
              HasSubstr("NAME=VALUE"));
}

TEST_F(Toolchain, SaysWhenThereIsNoCompiler) {
  const Variable compiler("CXX", folder.path("absent++"));
  EXPECT_THAT(error_in(""), HasSubstr("that CXX names"));
  const Variable unset("CXX", "");
  const Variable search("PATH", folder.path());
  EXPECT_THAT(error_in(""), HasSubstr("install g++"));
}

TEST_F(Toolchain, ReportsHowAChildEnded) {
  const fs::path child = compile_ascendc(program("main.cpp", R"(
      int main(int count, char**) {
        if (count == 2) __builtin_abort();
        for (;;) __builtin_printf("again");
      })"));
  const host::Ending crashed = host::run_child({{child, "crash"}, 60s});
  EXPECT_EQ(crashed.how, host::Ending::How::signalled);
  EXPECT_EQ(crashed.code, SIGABRT);
  EXPECT_EQ(host::run_child({{child}, 50ms}).how, host::Ending::How::timed_out);
  EXPECT_EQ(host::run_child({{folder.path("absent")}, 60s}).how, host::Ending::How::not_started);
}

}  // namespace
}  // namespace ulplab::ascendc
