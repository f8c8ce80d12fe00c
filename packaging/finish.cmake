# CPack runs this on the staged files, of which it has stripped only those that were built here.
file(GLOB_RECURSE private ${CPACK_TEMPORARY_DIRECTORY}/*)
list(FILTER private INCLUDE REGEX "/pqtoll/openssl/(bin|lib)/")
if(private)
    execute_process(COMMAND ${CPACK_STRIP_PROGRAM} ${private} COMMAND_ERROR_IS_FATAL ANY)
endif()

# A tarball has no dependencies, so it gets a README that names them.
if(CPACK_GENERATOR STREQUAL "TGZ")
    execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/tarball_readme.sh ${CPACK_TEMPORARY_DIRECTORY}
                    OUTPUT_FILE ${CPACK_TEMPORARY_DIRECTORY}/README COMMAND_ERROR_IS_FATAL ANY)
endif()
