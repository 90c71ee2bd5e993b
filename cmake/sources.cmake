# The pinned sources of the libraries, as Debian archives them. The SHA-256 is the check; the SHA-1 is the file's
# address at snapshot.debian.org, which keeps it after the mirrors have dropped it.
set(WHYLOAD_DOWNLOADS "${PROJECT_BINARY_DIR}/downloads" CACHE PATH "Where source archives are looked for and kept")

set(json-c_source j/json-c/json-c_0.18+ds.orig.tar.xz json-c-json-c-0.18-20240915
                  f6439962c9622c1f9f4746d5b3daf5e0800c335281b048fab00159f2a29d7daa
                  769430f202a3f62d155539d400fe535af244dd92)
set(expat_source e/expat/expat_2.9.0.orig.tar.gz libexpat-R_2_9_0
                 6e8ce7b52ebbaa423c59becc7cf1e6875c42e49228c062ac8123c10e700cec27
                 757c277106dfab05e1ad895d31ed63c82b438c04)
set(libiberty_source libi/libiberty/libiberty_20250315.orig.tar.xz libiberty-20250315
                     5b510b5e0918dcb00a748900103365a00411855f202089ff81dc5ef99d8beeaa
                     283fc3a26228981d0524502d902d55cec235006b)
set(zlib_source z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz zlib-1.3.1
                60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
                3b19b81105d3436095134a648c521b678905eaac)
set(zstd_source libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz zstd-1.5.7
                0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5
                232037627d9d8bd80033e4316bdb62f737c9968f)
set(libyaml_source liby/libyaml/libyaml_0.2.5.orig.tar.gz libyaml-0.2.5
                   fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e
                   db474288fde305468602e051d963c6936ef5a9ae)

set(libarchive_source liba/libarchive/libarchive_3.7.4.orig.tar.xz libarchive-3.7.4
                      f887755c434a736a609cbd28d87ddbfbe9d6a3bb5b703c22c02f6af80a802735
                      9abaf161e4ee81e70072a3ebda99593ce66d9fdd)
set(squashfuse_source s/squashfuse/squashfuse_0.5.2.orig.tar.xz squashfuse-0.5.2
                      f5c405ff9ecd32d0dbefb10b2ab932542ac6f6c1ffd2a51a33b79aa7f01c2afd
                      5794a0d279775b0d02744791e3e41ae29794de89)
set(libmd_source libm/libmd/libmd_1.1.0.orig.tar.xz libmd-1.1.0
                 1bd6aa42275313af3141c7cf2e5b964e8b1fd488025caf2f971f43b00776b332
                 72718d5ffad112b702ba84fd40900486f8179642)

function(has_hash file wanted)
  set(actual "")
  if(EXISTS "${file}")
    file(SHA256 "${file}" actual)
  endif()
  string(COMPARE EQUAL "${actual}" "${wanted}" same)
  set(intact ${same} PARENT_SCOPE)
endfunction()

function(download_source archive path sha256 sha1)
  has_hash("${archive}" ${sha256})
  foreach(url IN ITEMS "http://deb.debian.org/debian/pool/main/${path}"
                       "http://deb.debian.org/debian-security/pool/updates/main/${path}"
                       "https://snapshot.debian.org/file/${sha1}")
    if(NOT intact)
      message(STATUS "Downloading ${url}")
      file(DOWNLOAD "${url}" "${archive}" INACTIVITY_TIMEOUT 60 STATUS ignored)
      has_hash("${archive}" ${sha256})
    endif()
  endforeach()
  if(NOT intact)
    file(REMOVE "${archive}")
    message(FATAL_ERROR "Could not download ${path} (SHA-256 ${sha256}) from Debian's archive. Put it into a folder and "
                        "name that with -DWHYLOAD_DOWNLOADS=.")
  endif()
endfunction()

# Sets `source` to the unpacked folder.
function(unpack_source name)
  list(POP_FRONT ${name}_source path folder sha256 sha1)
  get_filename_component(file "${path}" NAME)
  set(sources "${PROJECT_BINARY_DIR}/sources")
  if(NOT EXISTS "${sources}/${sha256}")
    download_source("${WHYLOAD_DOWNLOADS}/${file}" ${path} ${sha256} ${sha1})
    file(ARCHIVE_EXTRACT INPUT "${WHYLOAD_DOWNLOADS}/${file}" DESTINATION "${sources}")
    file(TOUCH "${sources}/${sha256}")
  endif()
  set(source "${sources}/${folder}" PARENT_SCOPE)
endfunction()
