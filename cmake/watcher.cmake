# The library that `whyload run` puts into a command's processes: see src/host/watcher/watcher.h. Sets `watcher_file`.
# Its dlopen must end in a jump, which these processors allow and -O2 makes, whatever the rest is built with.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  file(GLOB watcher_sources CONFIGURE_DEPENDS src/host/watcher/*.c)
  add_library(watcher MODULE ${watcher_sources})
  target_include_directories(watcher PRIVATE src)
  target_compile_definitions(watcher PRIVATE _GNU_SOURCE)
  target_compile_options(watcher PRIVATE ${warnings} -O2 -g0 -fvisibility=hidden -fno-stack-protector -fno-sanitize=all
                                         -fno-delete-null-pointer-checks -fno-lto -U_FORTIFY_SOURCE)
  # Otherwise Arm's atomic operations call into libgcc, which the watcher is not linked to.
  include(CheckCCompilerFlag)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    check_c_compiler_flag(-mno-outline-atomics HAS_INLINE_ATOMICS)
  endif()
  target_compile_options(watcher PRIVATE $<$<BOOL:${HAS_INLINE_ATOMICS}>:-mno-outline-atomics>)
  target_link_options(watcher PRIVATE -nostdlib -s -fno-sanitize=all LINKER:-z,now LINKER:-z,noexecstack LINKER:-z,undefs)
  set(watcher_file "$<TARGET_FILE:watcher>")
endif()
