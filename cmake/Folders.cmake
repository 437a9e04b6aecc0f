add_library(vramplan_options INTERFACE)
target_include_directories(vramplan_options INTERFACE "${PROJECT_SOURCE_DIR}/src")
# Plain structs are often given only their first fields.
target_compile_options(vramplan_options INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(vramplan_options INTERFACE -Wno-restrict)  # GCC bug 105329, inside std::string
endif()
target_link_libraries(vramplan_options INTERFACE fmt::fmt-header-only)

string(COMPARE NOTEQUAL "${CMAKE_SYSTEM_NAME}" Emscripten is_native)

# One library for each folder of src/, with its subfolders. A unity build compiles it as one unit: the libraries' headers
# are most of the work, for the compiler and for clang-tidy alike.
function(vramplan_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;NEEDS")
  if(NOT name STREQUAL core)
    list(APPEND arg_USES core)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_library(vramplan_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY VRAMPLAN_FOLDERS ${name})
  list(TRANSFORM arg_USES PREPEND vramplan_)
  target_link_libraries(vramplan_${name} PUBLIC vramplan_options ${arg_USES} PRIVATE ${arg_NEEDS})
  set_target_properties(vramplan_${name} PROPERTIES
    UNITY_BUILD ${VRAMPLAN_UNITY} UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ${is_native}
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Builds the files that match these patterns, at any depth, into `target`, as io/built_in.hpp's `all_built_in_files`.
function(vramplan_build_in target)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  foreach(path IN LISTS found)
    # A link is an older path of a file that is built in under its own.
    if(NOT IS_SYMLINK "${path}")
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
      list(APPEND paths "${path}")
    endif()
  endforeach()
  add_executable(build_in "${PROJECT_SOURCE_DIR}/tools/build_in/main.cpp")
  target_link_libraries(build_in PRIVATE vramplan_yaml)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp")
  add_custom_command(OUTPUT "${output}" COMMAND build_in "${output}" ${paths}
    DEPENDS build_in ${found} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
