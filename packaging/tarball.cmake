# CPack runs this on the staged files. A tarball has no dependencies, so it gets a README that names them.
if(CPACK_GENERATOR STREQUAL "TGZ")
    execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/tarball_readme.sh ${CPACK_TEMPORARY_DIRECTORY}
                    OUTPUT_FILE ${CPACK_TEMPORARY_DIRECTORY}/README COMMAND_ERROR_IS_FATAL ANY)
endif()
