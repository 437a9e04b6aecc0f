# The folders, from the bottom up. USES lists every folder whose headers one may include, beside `core`, and NEEDS the
# outside libraries that it keeps to itself. tools/check_folders.py holds the sources to this list.
vramplan_folder(core)
vramplan_folder(io)
vramplan_folder(event)
vramplan_folder(expr)
vramplan_folder(alloc)
vramplan_folder(workspace USES event)
vramplan_folder(yaml NEEDS vramplan_yaml_cpp)
vramplan_folder(device USES io yaml event NEEDS Eigen3::Eigen)
vramplan_folder(trace USES event device)
vramplan_folder(result USES event trace)
vramplan_folder(import USES io yaml device trace NEEDS vramplan_pugixml nlohmann_json::nlohmann_json)
vramplan_folder(framework USES io yaml event device alloc)
vramplan_folder(tensor USES event)
vramplan_folder(transformers USES event expr tensor)
vramplan_folder(weights NEEDS nlohmann_json::nlohmann_json)
vramplan_folder(llama_cpp USES expr event tensor transformers weights)
vramplan_folder(model USES io yaml expr event trace workspace framework transformers weights llama_cpp)
vramplan_folder(driver USES event device alloc)
vramplan_folder(sim USES event device trace alloc workspace driver framework result)
vramplan_folder(plan USES event device framework model sim result)
vramplan_folder(learn USES io yaml event device trace workspace model sim result)
vramplan_folder(compare USES event device trace framework model sim result NEEDS nlohmann_json::nlohmann_json)
vramplan_folder(explain USES import framework result)
vramplan_folder(report USES result NEEDS nlohmann_json::nlohmann_json)
vramplan_folder(engine USES io yaml expr event device trace import framework weights llama_cpp model sim plan learn compare explain result)
vramplan_folder(commands USES engine result report)
vramplan_folder(web USES commands NEEDS nlohmann_json::nlohmann_json)

# A search spends its time in these.
foreach(folder alloc event sim tensor)
  target_compile_options(vramplan_${folder} PRIVATE $<$<AND:$<CONFIG:Release>,$<BOOL:${is_native}>>:-O3>)
endforeach()

set(built_in configs/*.csv configs/*.json configs/*.yaml models/*.yaml schemas/*.json)
if(EMSCRIPTEN)
  vramplan_build_in(vramplan_io ${built_in})
  return()
endif()
vramplan_build_in(vramplan_io ${built_in} src/preload/python/*.py)

# These need an operating system.
vramplan_folder(gpu USES event device trace result engine preload NEEDS vramplan_cuda_headers ${CMAKE_DL_LIBS})
vramplan_folder(dryrun USES io device trace framework engine preload)
vramplan_folder(hub USES io weights engine NEEDS vramplan_curl_headers nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
vramplan_folder(cli USES engine report commands NEEDS CLI11::CLI11)

# The stand-in needs this file and no other of its folder, which would bring YAML with it.
set_source_files_properties(device/card.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# CLI11 is slow to compile, and only this file needs it.
set_source_files_properties(cli/command_line.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS VRAMPLAN_VERSION="${PROJECT_VERSION}")

file(RELATIVE_PATH preload_folder "/${CMAKE_INSTALL_BINDIR}" "/${VRAMPLAN_PRELOAD_DESTINATION}")
target_compile_definitions(vramplan_gpu PRIVATE VRAMPLAN_PRELOAD_FOLDER="${preload_folder}")
target_compile_definitions(vramplan_dryrun PRIVATE VRAMPLAN_PRELOAD_FOLDER="${preload_folder}")

# The program gives the command line what the libraries do without: threads, this machine's GPUs, other programs and the Hub.
add_executable(vramplan main.cpp)
target_link_libraries(vramplan PRIVATE vramplan_cli vramplan_gpu vramplan_dryrun vramplan_hub Threads::Threads)
target_link_options(vramplan PRIVATE -Wl,--gc-sections $<$<BOOL:${VRAMPLAN_STATIC}>:-static-libstdc++ -static-libgcc>)
set_target_properties(vramplan PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# `preload` is loaded into users' programs, so it has no YAML and no reports. The folders above see only its protocols.
add_library(vramplan_preload INTERFACE)
add_subdirectory(preload/standin)
if(TARGET vramplan_cupti_headers)
  add_subdirectory(preload/recorder)
endif()

if(VRAMPLAN_PYTHON)
  add_subdirectory(python)
endif()

# The man page and the shells' completions are written from the commands' own definitions.
add_executable(write_shell_files ../tools/shell_files/main.cpp)
target_link_libraries(write_shell_files PRIVATE vramplan_commands)
target_link_options(write_shell_files PRIVATE -Wl,--gc-sections)
set(shell_files vramplan.1 vramplan.bash _vramplan)
list(TRANSFORM shell_files PREPEND "${PROJECT_BINARY_DIR}/")
add_custom_command(OUTPUT ${shell_files} COMMAND write_shell_files ${shell_files} DEPENDS write_shell_files VERBATIM)
add_custom_target(shell_files ALL DEPENDS ${shell_files})
