#include "engine/testbed/attempt.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "record/statistics.h"

/* After so long without a packet the daemons are looked at. */
#define GLANCE_NS (50 * NS_PER_MS)
#define VERDICT_TIMEOUT_NS (2 * NS_PER_S)

static const Measure cpu_measures[ROLE_COUNT] = {MEASURE_SERVER_CPU_NS, MEASURE_CLIENT_CPU_NS, MEASURE_AP_CPU_NS};

void attempt_clear(Attempt *attempt)
{
    trace_clear(&attempt->trace);
    g_clear_pointer(&attempt->events, g_array_unref);
}

static Direction direction_from(Place place)
{
    return place == PLACE_CLIENT || place == PLACE_AP_BACKHAUL ? DIRECTION_UP : DIRECTION_DOWN;
}

static Cursor payload(const RelayPacket *packet)
{
    Cursor bytes = packet->bytes;
    cursor_take(&bytes, place_is_on_air(packet->from) ? ETHERNET_HEADER_BYTES : 0);
    return bytes;
}

static void record(Attempt *attempt, const RelayPacket *packet, Place place, gint64 time_ns)
{
    Event event = {time_ns, place, direction_from(packet->from), payload(packet)};
    trace_add(&attempt->trace, &event);
    if (attempt->trace.started)
        event_log_add(attempt->events, &event);
}

/* Recording waits until the packet has gone on, so that it delays nothing. */
static void take(Attempt *attempt, Relay *relay, const RelayPacket *packet)
{
    Place from = packet->from;
    Direction direction = direction_from(from);
    Place to = direction == DIRECTION_UP ? from + 1 : from - 1;
    Cursor bytes = payload(packet);
    Eapol eapol = {EAPOL_EAP};
    Eap eap = {0};
    /* The supplicant's own EAPOL-Start would begin a second authentication. */
    if (place_is_on_air(from) && (!eapol_read(bytes, &eapol) || eapol.type != EAPOL_EAP))
        return;
    /* The time ends when the access point sends the verdict, and the next attempt needs the supplicant to have it. */
    gboolean is_verdict = place_is_on_air(from) && eap_read(eapol.body, &eap) && eap.code >= EAP_SUCCESS;
    RelayPacket held = *packet;
    if (from == PLACE_CLIENT)
        held.sent_ns = stretch_eap(&attempt->stretch, &attempt->trace, eap.type, packet->sent_ns);
    packet = &held;
    Link *link = place_is_on_air(from) ? &attempt->access : &attempt->backhaul;
    gint64 due_ns = is_verdict ? packet->sent_ns : link_send(link, direction, bytes.size, packet->sent_ns);
    if (due_ns == LINK_LOST)
        record(attempt, packet, from, packet->sent_ns);
    else
        relay_forward(relay, packet, to, due_ns);
}

static gboolean is_busy(const Rig *rig)
{
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (child_is_busy(rig->children[role]))
            return TRUE;
    return FALSE;
}

/* At most limits a daemon just falls silent. Once all are idle there, the time-out need not be waited for. */
static gboolean is_stuck(const Attempt *attempt, const Rig *rig)
{
    guint least = 0;
    gboolean awaits_lost_frame = attempt->access.lost > 0 && (attempt->trace.last_place == PLACE_CLIENT
                                                                  ? attempt->trace.last_direction == DIRECTION_UP
                                                                  : attempt->trace.last_direction == DIRECTION_DOWN);
    return !awaits_lost_frame && !is_busy(rig) &&
           (attempt->trace.rejected || diagnosis_find_limit(&attempt->trace, attempt->parties, &least) != LIMIT_NONE);
}

static void start(Rig *rig)
{
    g_autoptr(GByteArray) frame = g_byte_array_new();
    frame_write_ethernet(frame, &dump_client, &dump_ap, ETHERTYPE_EAPOL);
    eapol_write(frame, EAPOL_START, cursor_over(NULL, 0));
    relay_reset(rig->relay);
    relay_inject(rig->relay, PLACE_AP_AIR, cursor_over_array(frame));
}

static gboolean relay_until_done(Attempt *attempt, Rig *rig, GArray *lateness, GError **error)
{
    Trace *trace = &attempt->trace;
    gint64 began_ns = clock_now_ns();
    guint stuck_glances = 0;
    start(rig);
    while (trace->outcome == OUTCOME_OPEN && stuck_glances < 2) {
        gint64 now_ns = clock_now_ns(),
               deadline_ns =
                   MAX(MAX(began_ns, trace->progress_ns), attempt->stretch.busy_until_ns) + attempt->timeout_ns;
        if (now_ns >= deadline_ns)
            break;
        const RelayPacket *packet = NULL;
        RelayStep step = relay_step(rig->relay, MIN(deadline_ns, now_ns + GLANCE_NS), &packet);
        if (!interrupt_check(error) || (step == RELAY_IDLE && !rig_check(rig, error)))
            return FALSE;
        if (step == RELAY_TAKEN) {
            take(attempt, rig->relay, packet);
        } else if (step == RELAY_DELIVERED) {
            gint64 late_ns = packet->delivered_ns - packet->due_ns;
            g_array_append_val(lateness, late_ns);
            record(attempt, packet, packet->from, packet->sent_ns);
            record(attempt, packet, packet->to, packet->delivered_ns);
        }
        stuck_glances =
            step == RELAY_IDLE && relay_is_empty(rig->relay) && is_stuck(attempt, rig) ? stuck_glances + 1 : 0;
    }
    return TRUE;
}

/* The signature is encrypted, but the supplicant names the certificate that it verified. */
static void read_supplicant(Attempt *attempt, Child *supplicant)
{
    static const char *const verdicts[] = {"CTRL-EVENT-EAP-SUCCESS", "CTRL-EVENT-EAP-FAILURE", NULL};
    static const char alert_text[] = "SSL3 alert: ";
    child_await(supplicant, verdicts, attempt->trace.outcome == OUTCOME_SUCCESS ? VERDICT_TIMEOUT_NS : 0);
    const char *output = supplicant->output->str, *alert = strstr(output, alert_text);
    attempt->succeeded = attempt->trace.outcome == OUTCOME_SUCCESS && strstr(output, verdicts[0]);
    if (attempt->succeeded && strstr(output, attempt->pki->sides[SIDE_SERVER].leaf_sha256))
        attempt->sample.negotiated.sig = pki_leaf(attempt->pki, SIDE_SERVER)->key_name;
    if (alert) {
        alert += strlen(alert_text);
        attempt->alert = intern_printf("%.*s", (int)strcspn(alert, "\n"), alert);
    }
}

gboolean attempt_run(Attempt *attempt, Rig *rig, GError **error)
{
    attempt_clear(attempt);
    attempt->trace = trace_new(PLACE_AP_AIR);
    attempt->events = event_log_new();
    attempt->alert = NULL;
    gint64 cpu_before_ns[ROLE_COUNT];
    for (Role role = 0; role < ROLE_COUNT; role++) {
        child_forget_output(rig->children[role]);
        cpu_before_ns[role] = clock_read_ns(rig->children[role]->cpu_clock);
    }
    g_autoptr(GArray) lateness = g_array_sized_new(FALSE, FALSE, sizeof(gint64), 512);
    if (!relay_until_done(attempt, rig, lateness, error))
        return FALSE;
    rig->authentications++;

    Sample *sample = &attempt->sample;
    *sample = wifi_sample(attempt->lab, &attempt->trace);
    read_supplicant(attempt, rig->children[ROLE_SUPPLICANT]);
    for (Role role = 0; role < ROLE_COUNT; role++)
        sample->measures[cpu_measures[role]] = clock_read_ns(rig->children[role]->cpu_clock) - cpu_before_ns[role];
    if (attempt->trace.started) {
        Distribution late = statistics_describe((gint64 *)lateness->data, lateness->len);
        sample->started_unix_ns = attempt->trace.started_ns - clock_now_ns() + clock_read_ns(CLOCK_REALTIME);
        sample->measures[MEASURE_RELAY_LATE_MEDIAN_NS] = lateness->len ? (gint64)late.median : UNMEASURED;
        sample->measures[MEASURE_RELAY_LATE_SUM_NS] = lateness->len ? (gint64)(late.mean * lateness->len) : UNMEASURED;
    }
    sample->measures[MEASURE_LINK_RETRIES] = attempt->access.retries;
    sample->measures[MEASURE_FRAMES_LOST] = attempt->access.lost;
    return interrupt_check(error) && rig_check(rig, error);
}
