cmake_minimum_required(VERSION 3.25)
project(ulplab VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A numerical precision laboratory for NPU math functions")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(ULPLAB_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(ULPLAB_INSTALL "Install the command, the library and its public headers" ${PROJECT_IS_TOP_LEVEL})
option(ULPLAB_UNITY "Compile each module as one translation unit" ON)
set(ULPLAB_SANITIZE OFF CACHE STRING "Build with AddressSanitizer and UndefinedBehaviorSanitizer: OFF, ON or QUICK")

if(CMAKE_CXX_FLAGS MATCHES "-ffast-math|-Ofast|-funsafe-math")
  message(FATAL_ERROR "ulplab needs IEEE 754 arithmetic; remove the fast-math flags from CMAKE_CXX_FLAGS")
endif()
# A contracted multiply-add would change simulated bits and break the error bounds.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-psabi)
# GCC 12 sees overlaps in std::string that are not there.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
get_directory_property(plain_options COMPILE_OPTIONS)
if(ULPLAB_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
    -D_GLIBCXX_ASSERTIONS -UNDEBUG)
  add_link_options(-fsanitize=address,undefined)
  # GCC's manual says that the sanitizers make this warning misfire. The release build keeps it.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
# QUICK leaves out the checks on every pointer, which double the time to compile. AddressSanitizer covers most of them.
if(ULPLAB_SANITIZE STREQUAL QUICK)
  add_compile_options(-O1 -fno-sanitize=vptr,null,alignment,pointer-overflow,object-size)
endif()

include(cmake/dependencies.cmake)

# Code that runs once for a command, and not once for each input, compiles several times as fast at this level.
set(ulplab_cold_flags $<$<CONFIG:Release>:-Og>)
include(cmake/modules.cmake)

add_library(ulplab_library STATIC)
add_library(ulplab::ulplab ALIAS ulplab_library)
set_target_properties(ulplab_library PROPERTIES OUTPUT_NAME ulplab)
target_compile_features(ulplab_library PUBLIC cxx_std_20)
target_include_directories(ulplab_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
# Internal headers include fmt and MPFR. Public ones include nothing, so the installed library passes on only
# what must be linked, and no header-only dependency.
target_link_libraries(ulplab_library
  PUBLIC $<BUILD_INTERFACE:fmt::fmt> $<BUILD_INTERFACE:PkgConfig::ULPLAB_MPFR>
  PRIVATE fmt::fmt PkgConfig::ULPLAB_MPFR PkgConfig::ULPLAB_ZIP hwy::hwy TBB::tbb tomlplusplus::tomlplusplus
    ${CMAKE_DL_LIBS})

# The modules, in order. docs/architecture.md gives the job of each.
ulplab_module(base       HOT)
target_link_libraries(ulplab_base PUBLIC fmt::fmt PkgConfig::ULPLAB_MPFR Boost::headers hwy::hwy TBB::tbb
  tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
ulplab_module(host           USES base)
ulplab_module(number     HOT USES base)
ulplab_module(exact      HOT USES number)
ulplab_module(fit        HOT USES exact PRIVATE Eigen3::Eigen)
ulplab_module(ir         HOT USES exact)
ulplab_module(dump       HOT USES number PRIVATE PkgConfig::ULPLAB_ZIP)
ulplab_module(target         USES ir dump)
ulplab_module(lower          USES target)
ulplab_module(exec       HOT USES lower)
ulplab_module(kernels        USES lower fit)
ulplab_module(language       USES kernels)
ulplab_module(score      HOT USES lower)
ulplab_module(standards  HOT USES score)
ulplab_module(meter      HOT USES standards exec language)
ulplab_module(ascendc/core HOT USES host exec kernels)
ulplab_expose(ulplab_ascendc_core PUBLIC ulplab/ascendc/sdk)
ulplab_module(ascendc        USES ascendc_core score)
ulplab_module(codegen        USES meter)
ulplab_module(request        USES meter PRIVATE ulplab_ascendc)
ulplab_module(search     HOT USES request)
ulplab_module(evolve     HOT USES search)
ulplab_module(optimizer      USES evolve)
ulplab_module(gate           USES request)
ulplab_module(explain        USES meter)
ulplab_module(render         USES base)
ulplab_module(report         USES codegen optimizer gate explain render)
ulplab_module(experiment     USES report host)
ulplab_module(commands       USES report)
ulplab_module(api            USES commands)
file(GLOB public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/lib lib/ulplab/*.h)
ulplab_expose(ulplab_api PRIVATE ${public_headers})
set_source_files_properties(lib/ulplab/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS ULPLAB_VERSION="${PROJECT_VERSION}")

# Each part adds a generated source to a module.
file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

# What the command and the Python module link. Neither can include the other, or a header of ascendc.
add_library(ulplab_front_end INTERFACE)
target_link_libraries(ulplab_front_end INTERFACE ulplab_commands ulplab_experiment $<LINK_ONLY:ulplab_library>)

include(cmake/list_commands.cmake)
ulplab_list_commands(${PROJECT_BINARY_DIR}/generated/commands.cpp)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS lib/cli/*.cpp)
add_executable(ulplab ${cli_sources})
ulplab_add_generated(ulplab ${PROJECT_BINARY_DIR}/generated/commands.cpp)
ulplab_compile_as_one(ulplab)
target_compile_options(ulplab PRIVATE ${ulplab_cold_flags})
ulplab_expose(ulplab PRIVATE cli)
target_link_libraries(ulplab PRIVATE ulplab_front_end CLI11::CLI11)
add_executable(ulplab::command ALIAS ulplab)

# For compiling an operator by itself, as an editor or a syntax check does.
add_library(ulplab_ascendc_sdk INTERFACE)
add_library(ulplab::ascendc ALIAS ulplab_ascendc_sdk)
target_compile_features(ulplab_ascendc_sdk INTERFACE cxx_std_17)
target_include_directories(ulplab_ascendc_sdk SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/ulplab/ascendc/sdk>)

if(SKBUILD)
  add_subdirectory(lib/python)
elseif(ULPLAB_INSTALL)
  include(cmake/install.cmake)
endif()

if(ULPLAB_TESTS)
  # QUICK compiles the tests as the release build does, so that ccache has their objects already.
  if(ULPLAB_SANITIZE STREQUAL QUICK)
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "${plain_options}")
  endif()
  enable_testing()
  add_subdirectory(tests)
endif()
