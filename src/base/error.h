/* Errors. The code is the exit status. The message is one line that names what failed, why, and what to do. */
#pragma once

#include <glib.h>

#define MUST_USE G_GNUC_WARN_UNUSED_RESULT
#define PQTOLL_ERROR g_quark_from_static_string("pqtoll")

typedef enum {
    ERROR_FAULT = 1, /* the job could not be done */
    ERROR_INPUT = 2, /* bad usage or input */
} ErrorCode;

/* Both evaluate to FALSE, so that a caller can return them. */
#define error_fault(error, ...) (g_set_error(error, PQTOLL_ERROR, ERROR_FAULT, __VA_ARGS__), FALSE)
#define error_input(error, ...) (g_set_error(error, PQTOLL_ERROR, ERROR_INPUT, __VA_ARGS__), FALSE)
