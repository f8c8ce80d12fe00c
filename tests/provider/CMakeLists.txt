add_unit_test(glue SOURCES glue.c glue_keys.c glue_loading.c glue_operations.c glue_tls.c
              USES provider_glue_sanitized OpenSSL::SSL)

if(PQTOLL_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
    add_executable(fuzz_provider_keys EXCLUDE_FROM_ALL ../fuzz/provider_keys.c)
    target_link_libraries(fuzz_provider_keys PRIVATE provider_glue_sanitized -fsanitize=fuzzer)
    set_target_properties(fuzz_provider_keys PROPERTIES OUTPUT_NAME provider_keys
                                                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
endif()
