/* Why a captured authentication failed. A capture does not name its programs, so each known one is tried in turn. */
#include "assess/analysis/parts.h"
#include "base/units.h"
#include "trace/diagnosis.h"

Suspects suspects_new(const Table *limits)
{
    Suspects suspects = {g_array_new(FALSE, FALSE, sizeof(Parties)), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        g_autoptr(GArray) rows = limits_list(limits, role);
        for (guint i = 0; i < rows->len; i++) {
            Parties parties = {0};
            parties.roles[role] = g_array_index(rows, Implementation, i);
            g_array_append_val(suspects.parties, parties);
        }
    }
    return suspects;
}

void suspects_clear(Suspects *suspects)
{
    g_array_unref(suspects->parties);
    g_hash_table_unref(suspects->explained);
}

/* A number that matches a limit is not enough: the program must also have stopped in its own way. */
static gboolean stopped_like(const Authentication *seen, Limit limit)
{
    const Trace *trace = &seen->trace;
    gboolean is_refused = trace->outcome == OUTCOME_FAILURE || trace->rejected;
    switch (limit) {
    case LIMIT_SERVER_ROUNDS:
        return is_refused || trace->answered;
    case LIMIT_SUPPLICANT_ROUNDS:
        return !is_refused && !trace->answered;
    case LIMIT_SERVER_TAKES:
        return is_refused && trace->sides[DIRECTION_UP].fragments == 1;
    case LIMIT_AP_FRAME:
        return seen->transport == TRANSPORT_ETHERNET;
    default:
        return limit != LIMIT_NONE;
    }
}

static void add_title(GString *titles, const Parties *parties, Limit limit)
{
    Role role = limit_kinds[limit].role;
    gboolean is_hostapd = g_str_equal(parties->roles[role].name, "hostapd");
    g_string_append_printf(titles, "%s%s%s", titles->len ? ", " : "", parties->roles[role].title,
                           is_hostapd && role == ROLE_SERVER ? " as server" : "");
}

static const Parties *suspect(const Suspects *suspects, guint index)
{
    return &g_array_index(suspects->parties, Parties, index);
}

const char *analyze_who_stops(const Suspects *suspects, guint round_trips)
{
    g_autoptr(GString) titles = NULL;
    for (guint i = 0; i < suspects->parties->len; i++)
        for (Limit limit = LIMIT_SERVER_ROUNDS; limit <= LIMIT_AP_ROUNDS; limit++)
            if (limits_exceeded(suspect(suspects, i), limit, round_trips))
                add_title(titles = titles ? titles : g_string_new(NULL), suspect(suspects, i), limit);
    return titles ? g_intern_string(titles->str) : NULL;
}

static Failure explain_inferred(const Suspects *suspects, const Trace *trace, const Parties *first, Limit limit)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    guint least = 0;
    for (guint i = 0; i < suspects->parties->len; i++)
        if (diagnosis_find_limit(trace, suspect(suspects, i), &least) == limit)
            add_title(titles, suspect(suspects, i), limit);
    Failure failure = diagnosis_explain(trace, first, NULL, (Failure){0});
    failure.message =
        intern_printf("%s This is inferred: a capture does not name its programs, but the packets fit %s.",
                      failure.message, titles->str);
    return failure;
}

static const Failure *infer_limit(Suspects *suspects, const Authentication *seen)
{
    const Trace *trace = &seen->trace;
    for (guint i = 0; i < suspects->parties->len && !(trace->gaps & (GAP_ROUNDS | GAP_MIXED)); i++) {
        guint least = 0;
        Limit limit = diagnosis_find_limit(trace, suspect(suspects, i), &least);
        if (!stopped_like(seen, limit) || (diagnosis_is_loop(trace) && limit != LIMIT_SERVER_SENDS))
            continue;
        gpointer key = GSIZE_TO_POINTER(((gsize)least * LIMIT_COUNT + limit) * suspects->parties->len + i);
        if (!g_hash_table_contains(suspects->explained, key)) {
            Failure failure = explain_inferred(suspects, trace, suspect(suspects, i), limit);
            g_hash_table_insert(suspects->explained, key, g_memdup2(&failure, sizeof failure));
        }
        return g_hash_table_lookup(suspects->explained, key);
    }
    return NULL;
}

static const char *silent_party(const Authentication *seen)
{
    const Trace *trace = &seen->trace;
    if (trace->last_direction == DIRECTION_UP)
        return seen->transport == TRANSPORT_TCP || trace->last_place == PLACE_AP_BACKHAUL
                   ? "the server"
                   : "the access point or the server";
    return trace->last_place == PLACE_AP_BACKHAUL && trace->vantage == PLACE_AP_AIR ? "the access point" : "the client";
}

static Failure explain_stall(const Authentication *seen)
{
    static const char *const endings[] = {
        [ENDING_VERDICT] = "it ended",
        [ENDING_CAPTURE] = "the capture ends",
        [ENDING_SILENCE] = "nothing more came",
        [ENDING_RESTART] = "it was started again",
        [ENDING_CLOSED] = "the connection was closed",
        [ENDING_KEYS] = "the 4-way handshake began, so the capture missed its end",
        [ENDING_CAP] = "pqtoll gave it up, since too many sessions were open",
    };
    const Trace *trace = &seen->trace;
    if (trace->unanswered_repeats > 0 && seen->transport != TRANSPORT_TCP && seen->ending != ENDING_CAP &&
        seen->ending != ENDING_KEYS)
        return (Failure){FAILURE_TIMEOUT,
                         intern_printf("The last packet was sent again, but %s did not answer.", silent_party(seen)),
                         "See whether the packet arrives, and what the receiver's log says."};
    return (Failure){
        FAILURE_INCOMPLETE,
        intern_printf("No verdict was seen: it was the turn of %s when %s.", silent_party(seen), endings[seen->ending]),
        "Capture for longer, and on both sides of the access point; the silent side's log may say why."};
}

static Failure explain_lost_fragment(const Authentication *seen)
{
    return (Failure){
        FAILURE_PACKET_TOO_LARGE,
        intern_printf("A lost IP fragment: of an %s of %s bytes only the first fragment came, and no answer.",
                      seen->lost_direction == DIRECTION_UP ? "Access-Request" : "Access-Challenge",
                      units_grouped(seen->lost_bytes)),
        "Let IP fragments through, lower the EAP fragment size, or use RadSec. A capture filter on the port "
        "also hides later fragments: filter on the host."};
}

static Failure explain_stream(Authentication *seen)
{
    const Trace *trace = &seen->trace;
    if (trace->outcome == OUTCOME_SUCCESS || (trace->outcome == OUTCOME_OPEN && trace_stream_finished(trace)))
        return (Failure){0};
    if (trace->outcome == OUTCOME_OPEN && (trace->gaps & GAP_CONTENT))
        return (Failure){FAILURE_INCOMPLETE,
                         "The capture lacks bytes that are needed to follow the handshake to its end.",
                         "Capture whole frames: tcpdump -s 0."};
    return diagnosis_explain(trace, &(Parties){0}, NULL, explain_stall(seen));
}

Failure analyze_cause(Suspects *suspects, Authentication *seen)
{
    Trace *trace = &seen->trace;
    if (seen->transport == TRANSPORT_TCP)
        return explain_stream(seen);
    if (trace->outcome == OUTCOME_SUCCESS)
        return (Failure){0};
    if (seen->ending == ENDING_CAP || seen->ending == ENDING_KEYS)
        return explain_stall(seen);
    if (seen->lost_bytes > 0)
        return explain_lost_fragment(seen);
    const Failure *limit = infer_limit(suspects, seen);
    if (limit)
        return *limit;
    return diagnosis_explain(trace, &(Parties){0}, NULL, explain_stall(seen));
}
