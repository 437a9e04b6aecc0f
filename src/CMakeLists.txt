vramplan_folder(core)
vramplan_folder(result USES core)
vramplan_folder(yaml USES core NEEDS vramplan_yaml_cpp)
vramplan_folder(expr USES core)
vramplan_folder(device USES yaml)
vramplan_folder(model USES yaml expr)
vramplan_folder(alloc USES core)
vramplan_folder(sim USES alloc device result NEEDS vramplan_cuda_headers)
vramplan_folder(learn USES device NEEDS Eigen3::Eigen)
vramplan_folder(plan USES model sim device result NEEDS Threads::Threads)
vramplan_folder(read USES device NEEDS vramplan_pugixml)
vramplan_folder(check USES read result NEEDS nlohmann_json::nlohmann_json)
vramplan_folder(gpu USES device result NEEDS vramplan_cuda_headers ${CMAKE_DL_LIBS})
vramplan_folder(report USES result NEEDS nlohmann_json::nlohmann_json)
vramplan_folder(cli USES model sim plan learn check gpu report NEEDS CLI11::CLI11 nlohmann_json::nlohmann_json)

# CLI11 is slow to compile, and only this file needs it.
set_source_files_properties(cli/command_line.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS VRAMPLAN_VERSION="${PROJECT_VERSION}")

file(RELATIVE_PATH recorder_folder "/${CMAKE_INSTALL_BINDIR}" "/${VRAMPLAN_RECORDER_DESTINATION}")
target_compile_definitions(vramplan_gpu PRIVATE VRAMPLAN_RECORDER_FOLDER="${recorder_folder}")

vramplan_embed(vramplan_core
  "${PROJECT_SOURCE_DIR}/configs/cards/*.csv"
  "${PROJECT_SOURCE_DIR}/configs/devices/*.yaml"
  "${PROJECT_SOURCE_DIR}/configs/nodes/*.yaml"
  "${PROJECT_SOURCE_DIR}/configs/params/*.json"
  "${PROJECT_SOURCE_DIR}/models/*.yaml"
  "${PROJECT_SOURCE_DIR}/schemas/*.json")

add_executable(vramplan main.cpp)
target_link_libraries(vramplan PRIVATE vramplan_cli)
target_link_options(vramplan PRIVATE -Wl,--gc-sections $<$<BOOL:${VRAMPLAN_STATIC}>:-static-libstdc++ -static-libgcc>)
set_target_properties(vramplan PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(TARGET vramplan_cupti_headers)
  add_subdirectory(gpu/recorder)
endif()
