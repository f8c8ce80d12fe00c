#include "record/sample.h"

const char *const measure_names[MEASURE_COUNT] = {
    [MEASURE_TOTAL_NS] = "total_ns",
    [MEASURE_CLIENT_NS] = "client_ns",
    [MEASURE_AIR_NS] = "air_ns",
    [MEASURE_AP_NS] = "ap_ns",
    [MEASURE_BACKHAUL_NS] = "backhaul_ns",
    [MEASURE_SERVER_NS] = "server_ns",
    [MEASURE_ROUND_TRIPS] = "round_trips",
    [MEASURE_BYTES_UP] = "bytes_up",
    [MEASURE_BYTES_DOWN] = "bytes_down",
    [MEASURE_CLIENT_FLIGHT_BYTES] = "client_flight_bytes",
    [MEASURE_SERVER_FLIGHT_BYTES] = "server_flight_bytes",
    [MEASURE_RETRANSMISSIONS] = "retransmissions",
    [MEASURE_LINK_RETRIES] = "link_retries",
    [MEASURE_FRAMES_LOST] = "frames_lost",
    [MEASURE_CLIENT_CPU_NS] = "client_cpu_ns",
    [MEASURE_AP_CPU_NS] = "ap_cpu_ns",
    [MEASURE_SERVER_CPU_NS] = "server_cpu_ns",
    [MEASURE_RELAY_LATE_MEDIAN_NS] = "relay_late_median_ns",
    [MEASURE_RELAY_LATE_SUM_NS] = "relay_late_sum_ns",
    [MEASURE_PRIMING_NS] = "priming_ns",
    [MEASURE_PEAK_MEMORY_BYTES] = "peak_memory_bytes",
    [MEASURE_COLLISIONS] = "collisions",
    [MEASURE_ASSOCIATION_NS] = "association_ns",
    [MEASURE_FOUR_WAY_NS] = "four_way_ns",
    [MEASURE_JOIN_NS] = "join_ns",
    [MEASURE_FREQUENCY_MHZ] = "frequency_mhz",
    [MEASURE_SIGNAL_DBM] = "signal_dbm",
    [MEASURE_CONNECT_NS] = "connect_ns",
    [MEASURE_HANDSHAKE_NS] = "handshake_ns",
    [MEASURE_LAST_BYTE_NS] = "last_byte_ns",
    [MEASURE_RTT_NS] = "rtt_ns",
    [MEASURE_SPOILED] = "spoiled",
    [MEASURE_RETAKES] = "retakes",
    [MEASURE_MODEL_ERROR_NS] = "model_error_ns",
    [MEASURE_WINDOW_NS] = "window_ns",
    [MEASURE_CLIENT_MEMORY_BYTES] = "client_memory_bytes",
    [MEASURE_SERVER_MEMORY_BYTES] = "server_memory_bytes",
    [MEASURE_CLIENT_HELLO_BYTES] = "client_hello_bytes",
    [MEASURE_SERVER_HELLO_BYTES] = "server_hello_bytes",
    [MEASURE_ENCRYPTED_EXTENSIONS_BYTES] = "encrypted_extensions_bytes",
    [MEASURE_CERTIFICATE_REQUEST_BYTES] = "certificate_request_bytes",
    [MEASURE_SERVER_CERTIFICATE_BYTES] = "server_certificate_bytes",
    [MEASURE_SERVER_CERTIFICATE_VERIFY_BYTES] = "server_certificate_verify_bytes",
    [MEASURE_SERVER_FINISHED_BYTES] = "server_finished_bytes",
    [MEASURE_CLIENT_CERTIFICATE_BYTES] = "client_certificate_bytes",
    [MEASURE_CLIENT_CERTIFICATE_VERIFY_BYTES] = "client_certificate_verify_bytes",
    [MEASURE_CLIENT_FINISHED_BYTES] = "client_finished_bytes",
    [MEASURE_SESSION_TICKET_BYTES] = "session_ticket_bytes",
    [MEASURE_APPLICATION_BYTES] = "application_bytes",
    [MEASURE_FRAMING_BYTES] = "framing_bytes",
};

const char *const time_names[MEASURE_TIME_COUNT] = {"total", "client", "air", "ap", "backhaul", "server"};

Sample sample_new(void)
{
    Sample sample = {.started_unix_ns = UNMEASURED, .negotiated.resumed = UNMEASURED};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        sample.measures[measure] = UNMEASURED;
    return sample;
}
