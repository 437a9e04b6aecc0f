# The engine as WebAssembly, in one file of JavaScript. scripts/build-web fills VRAMPLAN_WEB_SOURCES and makes the page.
set(VRAMPLAN_WEB_SOURCES "" CACHE PATH "A folder with include/, yaml-cpp/ and pugixml/")
add_compile_options(-fwasm-exceptions)
# At -O2 the link runs binaryen, of which conda-forge has no version new enough for its own emscripten.
add_link_options(-O1 -Wno-version-check -fwasm-exceptions -sSTACK_SIZE=8MB -sALLOW_MEMORY_GROWTH)

foreach(library fmt::fmt-header-only nlohmann_json::nlohmann_json Eigen3::Eigen)
  add_library(${library} INTERFACE IMPORTED)
  target_include_directories(${library} INTERFACE "${VRAMPLAN_WEB_SOURCES}/include")
endforeach()
# Newer clangs cannot check fmt 9's format strings while compiling. The native build has.
target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY FMT_CONSTEVAL=)

file(GLOB yaml_sources "${VRAMPLAN_WEB_SOURCES}/yaml-cpp/src/*.cpp")
add_library(vramplan_yaml_cpp STATIC ${yaml_sources})
target_include_directories(vramplan_yaml_cpp SYSTEM PUBLIC "${VRAMPLAN_WEB_SOURCES}/yaml-cpp/include")
add_library(vramplan_pugixml STATIC "${VRAMPLAN_WEB_SOURCES}/pugixml/src/pugixml.cpp")
target_include_directories(vramplan_pugixml SYSTEM PUBLIC "${VRAMPLAN_WEB_SOURCES}/pugixml/src")
target_compile_options(vramplan_yaml_cpp PRIVATE -w)

add_subdirectory(src EXCLUDE_FROM_ALL)
target_link_options(build_in PRIVATE -sNODERAWFS)  # the build runs it under Node

# Files that are dropped on the page are read in place, so only a GGUF's header ever is.
add_executable(engine src/web/entry.cpp)
target_link_libraries(engine PRIVATE vramplan_commands nlohmann_json::nlohmann_json)
target_link_options(engine PRIVATE --no-entry -lworkerfs.js -sENVIRONMENT=worker -sSINGLE_FILE -sMODULARIZE
  -sEXPORT_NAME=startEngine -sDYNAMIC_EXECUTION=0 -sEXPORTED_FUNCTIONS=_vramplan_call,_malloc,_free
  -sEXPORTED_RUNTIME_METHODS=FS,stringToNewUTF8,UTF8ToString)
