pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.35)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(PCAP REQUIRED IMPORTED_TARGET libpcap)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(MNL REQUIRED IMPORTED_TARGET libmnl)
pkg_check_modules(XML REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(PLIST REQUIRED IMPORTED_TARGET libplist-2.0)
pkg_check_modules(PSL REQUIRED IMPORTED_TARGET libpsl)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

# A folder is a library that sees its own headers and those of the folders it uses, which must be on lower floors.
function(add_folder name floor)
    cmake_parse_arguments(FOLDER "" "" "USES;LIBRARIES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES FLOOR ${floor} OUTPUT_NAME pqtoll_${name})
    foreach(used ${FOLDER_USES})
        get_target_property(used_floor ${used} FLOOR)
        if(NOT used_floor LESS floor)
            message(FATAL_ERROR "${name} (floor ${floor}) may not use ${used} (floor ${used_floor})")
        endif()
    endforeach()
    set(view ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${view})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
    target_include_directories(${name} PUBLIC ${view})
    target_link_libraries(${name} PUBLIC ${FOLDER_USES} ${FOLDER_LIBRARIES})
endfunction()

add_folder(base 0 LIBRARIES PkgConfig::GLIB sanitizers m)
add_folder(record 1 USES base LIBRARIES PkgConfig::JANSSON)
add_folder(wire 2 USES record LIBRARIES OpenSSL::Crypto)
add_folder(link 2 USES record)
add_folder(crypto 2 USES record LIBRARIES OpenSSL::SSL ${CMAKE_DL_LIBS})
add_folder(net 3 USES link LIBRARIES PkgConfig::MNL)
add_folder(trace 3 USES wire LIBRARIES PkgConfig::PCAP PkgConfig::ZLIB PkgConfig::ARCHIVE)
add_folder(eap 3 USES crypto wire)
add_folder(store 3 USES record LIBRARIES PkgConfig::SQLITE)
add_folder(meter 3 USES record)
add_folder(device 3 USES crypto)
add_folder(engine 4 USES crypto device eap net trace)
add_folder(study 5 USES engine meter store)
add_folder(assess 6 USES study LIBRARIES PkgConfig::ARCHIVE PkgConfig::XML PkgConfig::PLIST PkgConfig::PSL PkgConfig::YAML
           PkgConfig::ZLIB)
add_folder(report 6 USES study)
add_folder(cli 7 USES assess report)

target_compile_definitions(base PUBLIC PQTOLL_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE embedded_names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/data/*
     ${PROJECT_SOURCE_DIR}/studies/*.ini)
list(TRANSFORM embedded_names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_files)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH REQUIRED
          DOC "Chart.js 3.9, minified")
find_file(CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          REQUIRED DOC "Its licence")
list(APPEND embedded_files ${CHART_JS} ${CHART_JS_LICENCE})
list(APPEND embedded_names chart.js "chart.js licence")
add_custom_command(
    OUTPUT embedded_files.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_files.c "-DFILES=${embedded_files}" "-DNAMES=${embedded_names}"
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${embedded_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
target_sources(base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c)

add_executable(pqtoll main.c)
target_link_libraries(pqtoll PRIVATE cli)
set_target_properties(pqtoll PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(PQTOLL_SANITIZE)
    target_sources(pqtoll PRIVATE ${PROJECT_SOURCE_DIR}/tests/library_start.c)
endif()
