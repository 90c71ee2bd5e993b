# json-c, Expat and the C++ runtime's demangler, as the target whyload_libraries. The system's static copies come first.
add_library(whyload_libraries INTERFACE)
find_library(JSON_C_LIBRARY NAMES libjson-c.a)
find_library(EXPAT_LIBRARY NAMES libexpat.a)
target_link_libraries(whyload_libraries INTERFACE "${JSON_C_LIBRARY}" "${EXPAT_LIBRARY}" supc++)
