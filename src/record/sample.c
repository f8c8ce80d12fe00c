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
};

const char *const time_names[MEASURE_TIME_COUNT] = {"total", "client", "air", "ap", "backhaul", "server"};

Sample sample_new(void)
{
    Sample sample = {.started_unix_ns = UNMEASURED, .negotiated.resumed = UNMEASURED};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        sample.measures[measure] = UNMEASURED;
    return sample;
}
