/* Errors. The code is the exit status. The message is one line that names what failed, why, and what to do. */
#pragma once

#include <errno.h>

#include "base/common.h"

#define MUST_USE G_GNUC_WARN_UNUSED_RESULT
#define PQTOLL_ERROR g_quark_from_static_string("pqtoll")

typedef enum {
    ERROR_FAULT = 1, /* the job could not be done */
    ERROR_INPUT = 2, /* bad usage or input */
} ErrorCode;

/* These evaluate to FALSE, so that a caller can return them. */
#define error_fault(error, ...) (g_set_error(error, PQTOLL_ERROR, ERROR_FAULT, __VA_ARGS__), FALSE)
#define error_input(error, ...) (g_set_error(error, PQTOLL_ERROR, ERROR_INPUT, __VA_ARGS__), FALSE)
#define error_cannot_read(error, path) error_input(error, "cannot read %s: %s", path, g_strerror(errno))

/* The same for a caller that returns a pointer. */
#define error_fault_null(error, ...) (g_set_error(error, PQTOLL_ERROR, ERROR_FAULT, __VA_ARGS__), NULL)
#define error_input_null(error, ...) (g_set_error(error, PQTOLL_ERROR, ERROR_INPUT, __VA_ARGS__), NULL)
