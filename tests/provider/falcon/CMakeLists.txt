add_scheme_tests(falcon CASES cases.c SOURCES answers.c arithmetic.c distribution.c encodings.c main.c sampling.c
                                            textbook.c)
target_compile_definitions(unit_falcon PRIVATE PEER_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/Peer.java")
