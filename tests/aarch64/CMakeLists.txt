# The schemes' unit tests alone, for aarch64: a project of its own, which test_aarch64.py builds. It stands in for the
# top-level file, whose other dependencies are not at hand for that processor.
cmake_minimum_required(VERSION 3.20)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
project(pqtoll_aarch64 LANGUAGES C)

get_filename_component(PROJECT_SOURCE_DIR ../.. ABSOLUTE)
set(CMAKE_C_STANDARD 17)
add_compile_definitions(_GNU_SOURCE SHARED_FOLDER="${PROJECT_SOURCE_DIR}/../shared")
add_compile_options(-O1)

set(usr ${PROJECT_SOURCE_DIR}/.deps/aarch64/usr)
set(libraries ${usr}/lib/aarch64-linux-gnu)
include_directories(SYSTEM ${usr}/include ${usr}/include/aarch64-linux-gnu ${usr}/include/glib-2.0
                           ${libraries}/glib-2.0/include)
add_link_options(LINKER:-rpath-link,${libraries})
add_library(OpenSSL::Crypto SHARED IMPORTED)
add_library(PkgConfig::GLIB SHARED IMPORTED)
set_target_properties(OpenSSL::Crypto PROPERTIES IMPORTED_LOCATION ${libraries}/libcrypto.so.3)
set_target_properties(PkgConfig::GLIB PROPERTIES IMPORTED_LOCATION ${libraries}/libglib-2.0.so.0)
add_library(sanitizers INTERFACE)
add_custom_target(test_programs)

function(add_unit_test name)
    cmake_parse_arguments(UNIT "" "" "SOURCES;USES" ${ARGN})
    add_executable(unit_${name} ${UNIT_SOURCES})
    target_link_libraries(unit_${name} PRIVATE ${UNIT_USES} PkgConfig::GLIB m)
    set_target_properties(unit_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

add_subdirectory(${PROJECT_SOURCE_DIR}/provider provider EXCLUDE_FROM_ALL)
get_directory_property(schemes DIRECTORY ${PROJECT_SOURCE_DIR}/provider DEFINITION schemes)
foreach(folder schemes ${schemes})
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/${folder} tests/${folder})
endforeach()
