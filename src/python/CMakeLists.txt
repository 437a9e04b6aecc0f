# The Python module. A build has the whole package in build/python, and a wheel gets its Python files from pyproject.toml.
find_package(Python 3.9 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  # `scripts/setup --dev` puts one there.
  find_package(nanobind CONFIG QUIET PATHS "${PROJECT_SOURCE_DIR}/build/python-tools/nanobind/cmake")
endif()
if(NOT nanobind_FOUND)
  message(WARNING "The Python module needs nanobind, and Python 3.9 or later with its headers. Only the command is built.")
  return()
endif()

nanobind_add_module(vramplan_python STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(vramplan_python PRIVATE vramplan_commands vramplan_hub Threads::Threads)
target_compile_definitions(vramplan_python PRIVATE VRAMPLAN_VERSION="${PROJECT_VERSION}")
target_link_options(vramplan_python PRIVATE -Wl,--gc-sections -Wl,--exclude-libs,ALL
  $<$<BOOL:${VRAMPLAN_STATIC}>:-static-libstdc++ -static-libgcc>)
set(VRAMPLAN_MODULE_PYTHON "${Python_EXECUTABLE}" CACHE INTERNAL "The Python that can import the module")
set(package "${PROJECT_BINARY_DIR}/python/vramplan")
set_target_properties(vramplan_python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS vramplan_python DESTINATION vramplan)
else()
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/vramplan" vramplan/*.py* vramplan/py.typed)
  foreach(file IN LISTS files)
    configure_file(vramplan/${file} "${package}/${file}" COPYONLY)
  endforeach()
endif()
