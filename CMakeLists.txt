cmake_minimum_required(VERSION 3.18)
project(whyload VERSION 0.1.0 LANGUAGES C)

option(WHYLOAD_STATIC "Link statically, where the system allows it" ON)
option(WHYLOAD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WHYLOAD_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(WHYLOAD_WERROR "Treat warnings as errors" OFF)
option(WHYLOAD_TESTS "Build the unit tests" OFF)
option(WHYLOAD_FUZZ "Build the fuzzer, with clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_C_BYTE_ORDER STREQUAL "BIG_ENDIAN")
  message(FATAL_ERROR "whyload reads big-endian files, but runs only on little-endian hosts")
endif()
if(MSVC)
  message(FATAL_ERROR "whyload needs GCC or Clang; on Windows, use MinGW-w64 with the Ninja generator")
endif()
if(WHYLOAD_FUZZ AND NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "WHYLOAD_FUZZ needs clang: configure a new folder with -DCMAKE_C_COMPILER=clang")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
# A wheel puts the executable itself on the path, so that it works where Python does not.
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR "${SKBUILD_SCRIPTS_DIR}")
  set(CMAKE_INSTALL_DATADIR "${SKBUILD_DATA_DIR}/share")
  set(CMAKE_INSTALL_MANDIR "${SKBUILD_DATA_DIR}/share/man")
  set(CMAKE_INSTALL_DOCDIR "${SKBUILD_METADATA_DIR}/licenses")
endif()
include(cmake/libraries.cmake)

# Callbacks and tables of functions share signatures, so many have parameters that they do not need.
# A field that is left out is zero, and causes rely on that.
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-unused-parameter
             -Wno-missing-field-initializers -Wstrict-prototypes -Wvla
             $<$<BOOL:${WHYLOAD_WERROR}>:-Werror>)
include(cmake/watcher.cmake)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" data/*.tsv data/packages/*.yaml docs/codes/*.md
     python/embedded/*.py)
string(REPLACE ";" "|" embedded_list "${embedded}")
add_custom_command(
  OUTPUT embedded.c
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_list}" "-DWATCHER=${watcher_file}"
          "-DNOTICES=${notices_file}" -DOUTPUT=embedded.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${embedded} "${notices_file}" cmake/embed.cmake $<TARGET_NAME_IF_EXISTS:watcher>
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$|src/host/watcher/")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "src/host/posix[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "src/host/win32[^/]*$")
endif()

add_library(core STATIC ${sources} embedded.c)
target_include_directories(core PUBLIC src)
target_compile_definitions(core PUBLIC $<$<NOT:$<BOOL:${WIN32}>>:_GNU_SOURCE> WHYLOAD_VERSION="${PROJECT_VERSION}")
target_compile_options(core PUBLIC ${warnings})
target_compile_definitions(core PRIVATE $<$<TARGET_EXISTS:watcher>:WHYLOAD_WATCHER>)
target_link_libraries(core PUBLIC whyload_libraries)
if(NOT WIN32)
  find_package(Threads REQUIRED)
  target_link_libraries(core PUBLIC Threads::Threads)
endif()
target_link_libraries(core PUBLIC $<$<BOOL:${APPLE}>:iconv>)
# New Expat deprecates its call for line numbers in favour of one that old Expat lacks.
set_source_files_properties(src/base/xml.c PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
if(WIN32)
  target_include_directories(core PUBLIC src/host/win32_include)
  target_link_libraries(core PUBLIC setupapi)
  # GCC checks formats against Microsoft's old printf, though in C11 MinGW supplies one that knows %zu.
  target_compile_options(core PUBLIC $<$<C_COMPILER_ID:GNU>:-Wno-format>)
  # The limits on recursion assume the 8 MiB that other systems give.
  target_link_options(core PUBLIC LINKER:--stack,8388608)
endif()
if(WHYLOAD_SANITIZE OR WHYLOAD_FUZZ)
  target_compile_definitions(core PUBLIC WHYLOAD_SANITIZE)
  target_compile_options(core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g)
  target_link_options(core PUBLIC -fsanitize=address,undefined)
endif()
if(WHYLOAD_SANITIZE_THREADS)
  target_compile_options(core PUBLIC -fsanitize=thread -O0 -g1)
  target_link_options(core PUBLIC -fsanitize=thread)
endif()
if(WHYLOAD_FUZZ)
  # A run must repeat, and neither the stack's depth nor the probes for an inode or an address do.
  target_compile_options(core PUBLIC -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
  set_source_files_properties(src/base/map.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
  target_link_options(core PUBLIC -fsanitize=fuzzer-no-link)
  add_executable(fuzz tests/fuzz/fuzz.c)
  target_link_libraries(fuzz PRIVATE core)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_executable(whyload src/cli/main.c)
target_link_libraries(whyload PRIVATE core)
if(WHYLOAD_STATIC AND NOT WHYLOAD_SANITIZE AND NOT WHYLOAD_SANITIZE_THREADS AND NOT WHYLOAD_FUZZ AND NOT APPLE)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  check_c_source_compiles("int main(void) { return 0; }" HAS_STATIC_C_LIBRARY)
  target_link_options(whyload PRIVATE $<$<BOOL:${HAS_STATIC_C_LIBRARY}>:-static>)
endif()

install(TARGETS whyload DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES docs/whyload.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completions/whyload.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME whyload)
install(FILES completions/_whyload DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
install(FILES completions/whyload.fish DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")

if(WHYLOAD_TESTS)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source IN LISTS unit_tests)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  endforeach()
  foreach(name IN ITEMS read_requirements list_targets dump_binary)
    add_executable(${name} tests/tools/${name}.c)
    target_link_libraries(${name} PRIVATE core)
  endforeach()
endif()
