cmake_minimum_required(VERSION 3.18)
project(whyload VERSION 0.1.0 LANGUAGES C)

option(WHYLOAD_STATIC "Link statically, where the system allows it" ON)
option(WHYLOAD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WHYLOAD_WERROR "Treat warnings as errors" OFF)
option(WHYLOAD_TESTS "Build the unit tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_C_BYTE_ORDER STREQUAL "BIG_ENDIAN")
  message(FATAL_ERROR "whyload reads big-endian files, but runs only on little-endian hosts")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/libraries.cmake)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" data/*.tsv docs/codes/*.md python/embedded/*.py)
string(REPLACE ";" "|" embedded_list "${embedded}")
add_custom_command(
  OUTPUT embedded.c
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_list}" -DOUTPUT=embedded.c -P
          "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${embedded} cmake/embed.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "src/host/posix[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "src/host/win32[^/]*$")
endif()

add_library(core STATIC ${sources} embedded.c)
target_include_directories(core PUBLIC src)
target_compile_definitions(core PUBLIC _GNU_SOURCE WHYLOAD_VERSION="${PROJECT_VERSION}")
# Callbacks and tables of functions share signatures, so many have parameters that they do not need.
target_compile_options(core PUBLIC -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-unused-parameter
                                   -Wstrict-prototypes -Wvla $<$<BOOL:${WHYLOAD_WERROR}>:-Werror>)
target_link_libraries(core PUBLIC whyload_libraries)
if(WHYLOAD_SANITIZE)
  target_compile_definitions(core PUBLIC WHYLOAD_SANITIZE)
  target_compile_options(core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g)
  target_link_options(core PUBLIC -fsanitize=address,undefined)
endif()

add_executable(whyload src/cli/main.c)
target_link_libraries(whyload PRIVATE core)
if(WHYLOAD_STATIC AND NOT WHYLOAD_SANITIZE AND NOT APPLE)
  target_link_options(whyload PRIVATE -static)
endif()

install(TARGETS whyload)
install(FILES docs/whyload.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completions/whyload.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME whyload)
install(FILES completions/_whyload DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")

if(WHYLOAD_TESTS)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source IN LISTS unit_tests)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  endforeach()
endif()
