/* A netplan file, by netplan(5). netplan generates a wpa_supplicant.conf from it, or with the NetworkManager renderer a
 * keyfile, and it is judged as that. Each file is judged alone, though netplan merges those of a folder. */
#include "config/formats.h"

#include <yaml.h>

#include "base/names.h"
#include "config/translation.h"
#include "config/wpa_supplicant/supplicants.h"

#define AUTH_KEYS                                                                                                      \
    "key-management method identity anonymous-identity password ca-certificate client-certificate client-key "         \
    "client-key-password phase2-auth"

/* libyaml's time grows with the square of the first two. Aliases count as anchors. */
enum { MOST_LEVELS = 64, MOST_ANCHORS = 1000, MOST_EVENTS = 100000 };

typedef struct {
    Audit *audit;
    Site place;
    yaml_document_t document;
    GHashTable *seen; /* nodes, since aliases may repeat one */
    gboolean on_network_manager;
    guint networks;
} Plan;

static const Rename supplicant_names[] = {{"method", "eap"},
                                          {"identity", "identity"},
                                          {"password", "password"},
                                          {"ca-certificate", "ca_cert"},
                                          {"client-certificate", "client_cert"},
                                          {"client-key", "private_key"},
                                          {0}};
static const Rename keyfile_names[] = {{"method", "eap"},
                                       {"ca-certificate", "ca-cert"},
                                       {"client-certificate", "client-cert"},
                                       {"client-key", "private-key"},
                                       {"phase2-auth", "phase2-auth"},
                                       {0}};
static const Rename managements[] = {
    {"eap", "WPA-EAP"}, {"eap-sha256", "WPA-EAP"}, {"eap-suite-b-192", "WPA-EAP-SUITE-B-192"}, {"802.1x", "IEEE8021X"}};

static void start_parser(yaml_parser_t *parser, const char *text)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const guchar *)text, strlen(text));
}

static gboolean is_within_limits(const char *text)
{
    yaml_parser_t parser;
    start_parser(&parser, text);
    guint levels = 0, anchors = 0, events = 0;
    gboolean is_within = TRUE;
    yaml_event_t event;
    for (gboolean more = TRUE; more && yaml_parser_parse(&parser, &event); yaml_event_delete(&event)) {
        levels += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        levels -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        anchors += event.type == YAML_ALIAS_EVENT || (event.type == YAML_SCALAR_EVENT && event.data.scalar.anchor) ||
                   (event.type == YAML_MAPPING_START_EVENT && event.data.mapping_start.anchor) ||
                   (event.type == YAML_SEQUENCE_START_EVENT && event.data.sequence_start.anchor);
        is_within = levels <= MOST_LEVELS && anchors <= MOST_ANCHORS && ++events <= MOST_EVENTS;
        more = is_within && event.type != YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser);
    return is_within;
}

/* The first document, which is all that netplan reads. */
static gboolean load(yaml_document_t *document, const char *path, const char *text, GError **error)
{
    if (!is_within_limits(text))
        return error_input(error, "%s passes the limit of 64 levels, 1,000 anchors and aliases, or 100,000 items",
                           path);
    yaml_parser_t parser;
    start_parser(&parser, text);
    gboolean loaded = yaml_parser_load(&parser, document) ||
                      error_input(error, "%s:%zu: the YAML is malformed: %s", path, parser.problem_mark.line + 1,
                                  parser.problem ? parser.problem : "it cannot be read");
    yaml_parser_delete(&parser);
    return loaded;
}

static const char *text_of(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static gsize count_members(const yaml_node_t *node)
{
    return node && node->type == YAML_MAPPING_NODE
               ? (gsize)(node->data.mapping.pairs.top - node->data.mapping.pairs.start)
               : 0;
}

static yaml_node_t *key_at(Plan *plan, const yaml_node_t *mapping, gsize i)
{
    return yaml_document_get_node(&plan->document, mapping->data.mapping.pairs.start[i].key);
}

static yaml_node_t *value_at(Plan *plan, const yaml_node_t *mapping, gsize i)
{
    return yaml_document_get_node(&plan->document, mapping->data.mapping.pairs.start[i].value);
}

static yaml_node_t *member(Plan *plan, const yaml_node_t *mapping, const char *name)
{
    for (gsize i = count_members(mapping); i-- > 0;)
        if (g_str_equal(text_of(key_at(plan, mapping, i)), name))
            return value_at(plan, mapping, i);
    return NULL;
}

static Site place_of(Site place, const yaml_node_t *node)
{
    return place_at(place, (guint)node->start_mark.line + 1);
}

/* cloud-init's network-config is the same without the outer key. NULL where it defines no Wi-Fi or Ethernet device. */
static yaml_node_t *find_network(Plan *plan)
{
    yaml_node_t *root = yaml_document_get_root_node(&plan->document), *network = member(plan, root, "network");
    if (!network && g_str_equal(text_of(member(plan, root, "version")), "2"))
        network = root;
    return count_members(member(plan, network, "wifis")) || count_members(member(plan, network, "ethernets")) ? network
                                                                                                              : NULL;
}

static void read_auth(Plan *plan, Setting *auth, const yaml_node_t *mapping)
{
    for (gsize i = 0; i < count_members(mapping); i++) {
        const yaml_node_t *key = key_at(plan, mapping, i);
        Site place = place_of(auth->place, key);
        if (names_list_has(AUTH_KEYS, text_of(key)))
            tree_add(auth, text_of(key), text_of(value_at(plan, mapping, i)), place, LAST_COUNTS);
        else
            audit_report(plan->audit, place, "unknown-setting",
                         "netplan 1.1 has no such key in auth, and refuses a file with one.");
    }
}

/* As wpa_supplicant names it; NULL where it is not 802.1X. */
static const char *management_of(const Setting *auth)
{
    for (gsize i = 0; i < G_N_ELEMENTS(managements); i++)
        if (g_strcmp0(tree_text(auth, "key-management"), managements[i].from) == 0)
            return managements[i].to;
    return NULL;
}

static void judge_as_supplicant(Plan *plan, const Setting *auth, gboolean is_wifi)
{
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, auth->place);
    Setting *network = tree_add_section(root, "network", NULL, auth->place);
    const char *management = management_of(auth);
    if (!management && tree_any(auth, "method")) {
        audit_report(plan->audit, tree_place(auth, "key-management"), "cannot-authenticate",
                     "Unless key-management is eap or 802.1x, the method is never run.");
        management = "WPA-EAP";
    }
    /* A wire has no cipher. */
    translation_set(network, "key_mgmt",
                    !management ? "NONE"
                    : is_wifi   ? management
                                : "IEEE8021X",
                    auth, "key-management");
    translation_copy(network, auth, supplicant_names);
    g_autofree char *inner = g_strconcat("auth=", tree_text(auth, "phase2-auth"), NULL);
    translation_set(network, "phase2", tree_any(auth, "phase2-auth") ? inner : NULL, auth, "phase2-auth");
    wpa_supplicant_judge(plan->audit, network);
    if (is_wifi && g_strcmp0(management, "IEEE8021X") == 0)
        rules_judge_ciphers(plan->audit, tree_place(auth, "key-management"), "WEP");
}

/* Its keys are GROUP.KEY of a keyfile, and replace what netplan has set. */
static void pass_through(Plan *plan, Setting *root, const yaml_node_t *owner)
{
    const yaml_node_t *settings = member(plan, member(plan, owner, "networkmanager"), "passthrough");
    for (gsize i = 0; i < count_members(settings); i++) {
        const yaml_node_t *key = key_at(plan, settings, i);
        g_auto(GStrv) parts = g_strsplit(text_of(key), ".", 2);
        if (g_strv_length(parts) < 2 || !names_list_has("802-1x wifi-security", parts[0]))
            continue;
        Site place = place_of(root->place, key);
        Setting *group = tree_section(root, parts[0]);
        tree_add(group ? group : tree_add_section(root, parts[0], NULL, place), parts[1],
                 text_of(value_at(plan, settings, i)), place, LAST_COUNTS);
    }
}

static void judge_as_keyfile(Plan *plan, const Setting *auth, const yaml_node_t *owner, gboolean is_wifi)
{
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, auth->place);
    root->place.format = "netplan-networkmanager";
    if (tree_any(auth, "method"))
        translation_copy(tree_add_section(root, "802-1x", NULL, root->place), auth, keyfile_names);
    g_autofree char *management = management_of(auth) ? g_ascii_strdown(management_of(auth), -1) : NULL;
    if (is_wifi && management)
        translation_set(tree_add_section(root, "wifi-security", NULL, root->place), "key-mgmt", management, auth,
                        "key-management");
    pass_through(plan, root, owner);
    if (management && !tree_section(root, "802-1x"))
        audit_report(plan->audit, tree_place(auth, "key-management"), "cannot-authenticate",
                     "NetworkManager refuses 802.1X without a method.");
    else
        network_manager_judge(plan->audit, root);
}

/* An access point, or a wired device. */
static void judge_network(Plan *plan, const yaml_node_t *name, const yaml_node_t *owner, gboolean is_wifi)
{
    if (!g_hash_table_add(plan->seen, (gpointer)owner))
        return;
    Site place = place_of(plan->place, name);
    place.name = g_intern_string(text_of(name));
    plan->networks++;
    if (member(plan, owner, "<<") || g_str_equal(place.name, "<<")) {
        audit_report(plan->audit, place, "unknown-setting", "netplan does not take YAML's merge key.");
        return;
    }
    g_autoptr(Setting) auth = tree_add_section(NULL, "auth", NULL, place);
    read_auth(plan, auth, member(plan, owner, "auth"));
    if (!tree_any(auth, "key-management method") && tree_any(auth, "ca-certificate client-certificate phase2-auth"))
        audit_report(plan->audit, place, "unknown-setting", "The rest of this auth block must be in another file.");
    else if (plan->on_network_manager)
        judge_as_keyfile(plan, auth, owner, is_wifi);
    else
        judge_as_supplicant(plan, auth, is_wifi);
}

static gboolean is_network_manager(Plan *plan, const yaml_node_t *owner, gboolean inherited)
{
    const yaml_node_t *renderer = member(plan, owner, "renderer");
    return renderer ? g_str_equal(text_of(renderer), "NetworkManager") : inherited;
}

static void judge_devices(Plan *plan, const yaml_node_t *network, const char *kind)
{
    const yaml_node_t *devices = member(plan, network, kind);
    gboolean inherited = is_network_manager(plan, devices, is_network_manager(plan, network, FALSE));
    for (gsize i = 0; i < count_members(devices); i++) {
        const yaml_node_t *device = value_at(plan, devices, i), *points = member(plan, device, "access-points");
        if (g_str_equal(text_of(key_at(plan, devices, i)), "renderer"))
            continue;
        plan->on_network_manager = is_network_manager(plan, device, inherited);
        if (!points)
            judge_network(plan, key_at(plan, devices, i), device, FALSE);
        else if (g_hash_table_add(plan->seen, (gpointer)points))
            for (gsize j = 0; j < count_members(points); j++)
                judge_network(plan, key_at(plan, points, j), value_at(plan, points, j), TRUE);
    }
}

gboolean netplan_is_one(const char *text)
{
    Plan plan = {0};
    /* A damaged file is netplan's if it starts as one, so that the error is reported. */
    if (!load(&plan.document, "", text, NULL))
        return g_regex_match_simple("\\A(?:\\s++|#.*+|---)*+network:", text, G_REGEX_RAW, 0);
    gboolean is_one = find_network(&plan) != NULL;
    yaml_document_delete(&plan.document);
    return is_one;
}

gboolean netplan_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Plan plan = {audit, place, .seen = seen};
    if (!load(&plan.document, place.file, text, error))
        return FALSE;
    const yaml_node_t *network = find_network(&plan);
    judge_devices(&plan, network, "ethernets");
    judge_devices(&plan, network, "wifis");
    if (plan.networks == 0)
        audit_report(audit, place, "not-enterprise", NULL);
    yaml_document_delete(&plan.document);
    return TRUE;
}
