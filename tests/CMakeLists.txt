find_package(Catch2 REQUIRED)

# Stands in for libcuda and NVML, so that `measure`'s guards can be tested without a GPU.
add_library(fake_driver SHARED gpu/fake/driver.cpp)
target_link_libraries(fake_driver PRIVATE vramplan_options vramplan_cuda_headers)
set_target_properties(fake_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY fake)
foreach(name libcuda.so.1 libnvidia-ml.so.1)
  add_custom_command(TARGET fake_driver POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink $<TARGET_FILE_NAME:fake_driver> "$<TARGET_FILE_DIR:fake_driver>/${name}")
endforeach()

# With that driver as its CUPTI too, this is a program for `record` to record.
if(TARGET vramplan_recorder)
  target_sources(fake_driver PRIVATE gpu/fake/cupti.cpp)
  target_link_libraries(fake_driver PRIVATE vramplan_cupti_headers ${CMAKE_DL_LIBS})
  add_executable(fake_program gpu/fake/program.cpp)
  target_link_libraries(fake_program PRIVATE fake_driver vramplan_options)
  set_target_properties(fake_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY fake)
endif()

# A CUDA program for `dry-run` to run. It is linked with the stand-in, so it needs no toolkit.
add_executable(pretend_program preload/program/main.cpp)
target_link_libraries(pretend_program PRIVATE vramplan_options vramplan_cuda_headers $<TARGET_FILE:vramplan_standin>)
add_dependencies(pretend_program vramplan_standin)

add_executable(print_events ../tools/print_events.cpp)
target_link_libraries(print_events PRIVATE vramplan_engine)

# Every build compiles the fuzz targets, so that they are linted and keep up; scripts/fuzz links and runs them.
add_library(fuzz_targets OBJECT fuzz/harness/targets.cpp)
target_link_libraries(fuzz_targets PUBLIC vramplan_engine)
if(VRAMPLAN_FUZZ)
  add_executable(vramplan_fuzz)
  target_link_libraries(vramplan_fuzz PRIVATE fuzz_targets)
  target_link_options(vramplan_fuzz PRIVATE -fsanitize=fuzzer)
endif()

file(ARCHIVE_EXTRACT INPUT "${CMAKE_CURRENT_SOURCE_DIR}/data/snapshots.tar.xz" DESTINATION snapshots)
file(ARCHIVE_EXTRACT INPUT "${CMAKE_CURRENT_SOURCE_DIR}/data/pytorch/networks.tar.xz" DESTINATION networks)
file(ARCHIVE_EXTRACT INPUT "${CMAKE_CURRENT_SOURCE_DIR}/data/llama-cpp/headers.tar.xz" DESTINATION ggufs)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_executable(vramplan_tests ${sources})
add_dependencies(vramplan_tests vramplan fake_driver pretend_program)
target_include_directories(vramplan_tests PRIVATE .)
target_link_libraries(vramplan_tests PRIVATE vramplan_engine vramplan_report vramplan_dryrun vramplan_workspace vramplan_cuda_headers Threads::Threads nlohmann_json::nlohmann_json Catch2::Catch2WithMain)
target_compile_options(vramplan_tests PRIVATE -O0)  # compiles in a third of the time
target_compile_definitions(vramplan_tests PRIVATE
  VRAMPLAN_ROOT="${PROJECT_SOURCE_DIR}"
  VRAMPLAN_SNAPSHOTS="${CMAKE_CURRENT_BINARY_DIR}/snapshots"
  VRAMPLAN_NETWORKS="${CMAKE_CURRENT_BINARY_DIR}/networks"
  VRAMPLAN_GGUFS="${CMAKE_CURRENT_BINARY_DIR}/ggufs"
  VRAMPLAN_BINARY="$<TARGET_FILE:vramplan>"
  VRAMPLAN_PRETEND_PROGRAM="$<TARGET_FILE:pretend_program>"
  VRAMPLAN_FAKE_DRIVER="$<TARGET_FILE_DIR:fake_driver>")
set(fake_program "")
if(TARGET fake_program)
  add_dependencies(vramplan_tests fake_program)
  set(fake_program $<TARGET_FILE:fake_program>)
endif()
find_program(NVCC nvcc)
target_compile_definitions(vramplan_tests PRIVATE VRAMPLAN_FAKE_PROGRAM="${fake_program}" VRAMPLAN_NVCC="${NVCC}")
set_target_properties(vramplan_tests PROPERTIES UNITY_BUILD ${VRAMPLAN_UNITY} UNITY_BUILD_BATCH_SIZE 12)

# The manual's examples and the schemas are checked by Python, with the packages that `scripts/setup --test` installs.
foreach(name docs schemas)
  add_test(NAME "the ${name} are true" COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/manual/check_${name}.py" $<TARGET_FILE:vramplan>)
  set_tests_properties("the ${name} are true" PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/build/python-tests")
endforeach()

add_test(NAME "what was released answers as it did"
  COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/released/check.py" $<TARGET_FILE:vramplan>)

foreach(name own_server public_models)
  add_test(NAME "names on the Hub: ${name}" COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/hub/${name}.py")
  set_tests_properties("names on the Hub: ${name}" PROPERTIES
    ENVIRONMENT VRAMPLAN=$<TARGET_FILE:vramplan> SKIP_REGULAR_EXPRESSION "TEST SKIPPED")
endforeach()

if(TARGET vramplan_python)
  foreach(name commands module)
    add_test(NAME "import vramplan: ${name}" COMMAND "${VRAMPLAN_MODULE_PYTHON}" -B -m unittest test_${name}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/python")
    set_tests_properties("import vramplan: ${name}" PROPERTIES ENVIRONMENT_MODIFICATION
      "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:$<TARGET_FILE_DIR:vramplan>")
  endforeach()
elseif(VRAMPLAN_PYTHON)
  add_test(NAME "import vramplan" COMMAND "${CMAKE_COMMAND}" -E echo "TEST SKIPPED: the module was not built")
  set_tests_properties("import vramplan" PROPERTIES SKIP_REGULAR_EXPRESSION "TEST SKIPPED")
endif()

add_test(NAME "completions and the man page have every command"
  COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/manual/check_shell_files.py" $<TARGET_FILE:vramplan>)

add_test(NAME "a program gets a prediction from the engine, with no file" COMMAND embed)
set_tests_properties("a program gets a prediction from the engine, with no file" PROPERTIES
  PASS_REGULAR_EXPRESSION "^h100-80gb: fits, with a peak of 17732272128 B\nt4: does_not_fit")

# Sanitizers bring in threads of their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  get_property(folders GLOBAL PROPERTY VRAMPLAN_FOLDERS)
  list(REMOVE_ITEM folders gpu dryrun hub)
  list(TRANSFORM folders REPLACE ".+" "$<TARGET_FILE:vramplan_\\0>")
  add_test(NAME "the libraries need no threads and no dlopen"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/engine/check_symbols.sh" ${folders})
endif()

include(Catch)
catch_discover_tests(vramplan_tests PROPERTIES SKIP_REGULAR_EXPRESSION "TEST SKIPPED")
