/* A netplan file, by netplan(5). netplan generates a wpa_supplicant.conf from it, or with the NetworkManager renderer a
 * keyfile, and it is described as that. Each file is described alone, though netplan merges those of a folder. */
#include <yaml.h>

#include "base/names.h"
#include "config/wpa_supplicant/supplicants.h"

#define AUTH_KEYS                                                                                                      \
    "key-management method identity anonymous-identity password ca-certificate client-certificate client-key "         \
    "client-key-password phase2-auth"

/* libyaml's time grows with the square of the levels and of the anchors. Aliases count as anchors. */
enum { MOST_LEVELS = 64, MOST_ANCHORS = 1000, MOST_EVENTS = 100000 };

typedef struct {
    ConfigFacts *facts;
    GHashTable *seen; /* arrays of children, which aliases share */
    gboolean on_network_manager;
    guint networks;
} Netplan;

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

static const char *scalar_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Each node becomes a section at the line of its key, with a scalar as its value. Of two equal keys the last counts.
 * Sequences stay empty. An alias shares the children of the first use of its anchor, which `made` has by node. */
static void convert(Setting *section, yaml_document_t *document, yaml_node_t *node, GHashTable *made, guint levels)
{
    const Setting *first = g_hash_table_lookup(made, node);
    section->value = g_strdup(scalar_of(node));
    if (first && first->literal)
        tree_share(section, first);
    if (!first)
        g_hash_table_insert(made, node, section);
    if (!first && node->type == YAML_MAPPING_NODE && levels < MOST_LEVELS) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
             pair++) {
            const yaml_node_t *key = yaml_document_get_node(document, pair->key);
            Setting *member = tree_add_section(section, scalar_of(key), NULL,
                                               location_at(section->where, (guint)key->start_mark.line + 1));
            g_hash_table_insert(section->sections, g_strdup(member->name), member);
            convert(member, document, yaml_document_get_node(document, pair->value), made, levels + 1);
        }
    }
    /* Until here an alias of this node is inside it, and stays empty. */
    section->literal = TRUE;
}

/* Reads the first document, as netplan does. */
gboolean netplan_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error)
{
    if (!is_within_limits(text))
        return error_input(error, "%s passes the limit of 64 levels, 1,000 anchors and aliases, or 100,000 items",
                           root->where.file);
    yaml_parser_t parser;
    yaml_document_t document;
    start_parser(&parser, text);
    gboolean loaded = yaml_parser_load(&parser, &document) ||
                      error_input(error, "%s:%zu: the YAML is malformed: %s", root->where.file,
                                  parser.problem_mark.line + 1, parser.problem ? parser.problem : "it cannot be read");
    yaml_parser_delete(&parser);
    if (!loaded)
        return FALSE;
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    if (yaml_document_get_root_node(&document))
        convert(root, &document, yaml_document_get_root_node(&document), made, 0);
    yaml_document_delete(&document);
    return TRUE;
}

/* cloud-init's network-config is the same without the outer key. NULL where it defines no Wi-Fi or Ethernet device. */
static const Setting *find_network(const Setting *root)
{
    const Setting *network = tree_section(root, "network"), *version = tree_section(root, "version");
    if (!network && version && g_str_equal(version->value, "2"))
        network = root;
    return tree_first(tree_section(network, "wifis")) || tree_first(tree_section(network, "ethernets")) ? network
                                                                                                        : NULL;
}

static void read_auth(Netplan *netplan, Setting *auth, const Setting *mapping)
{
    for (const Setting *key = tree_first(mapping); key; key = key->next) {
        Location where = location_at(auth->where, key->where.line);
        if (names_list_has(AUTH_KEYS, key->name))
            tree_add(auth, key->name, key->value, where, LAST_COUNTS);
        else
            facts_add(netplan->facts, FACT_UNKNOWN_SETTING, where,
                      "netplan 1.1 has no such key in auth, and refuses a file with one.");
    }
}

/* Returns the key management as wpa_supplicant names it; NULL where it is not 802.1X. */
static const char *management_of(const Setting *auth)
{
    for (gsize i = 0; i < G_N_ELEMENTS(managements); i++)
        if (g_strcmp0(tree_text(auth, "key-management"), managements[i].from) == 0)
            return managements[i].to;
    return NULL;
}

static void describe_as_supplicant(Netplan *netplan, const Setting *auth, gboolean is_wifi)
{
    g_autoptr(Setting) root = tree_new(auth->where);
    Setting *network = tree_add_section(root, "network", NULL, auth->where);
    const char *management = management_of(auth);
    if (!management && tree_any(auth, "method")) {
        facts_add(netplan->facts, FACT_FAULT, tree_location(auth, "key-management"),
                  "Unless key-management is eap or 802.1x, the method is never run.");
        management = "WPA-EAP";
    }
    /* A wire has no cipher. */
    tree_set_from(network, "key_mgmt",
                  !management ? "NONE"
                  : is_wifi   ? management
                              : "IEEE8021X",
                  auth, "key-management");
    tree_copy(network, auth, supplicant_names);
    g_autofree char *inner = g_strconcat("auth=", tree_text(auth, "phase2-auth"), NULL);
    tree_set_from(network, "phase2", tree_any(auth, "phase2-auth") ? inner : NULL, auth, "phase2-auth");
    wpa_supplicant_describe_network(netplan->facts, network);
    if (is_wifi && g_strcmp0(management, "IEEE8021X") == 0)
        facts_add(netplan->facts, FACT_WIFI_CIPHERS, tree_location(auth, "key-management"), "WEP");
}

/* The keys of `passthrough` are GROUP.KEY of a keyfile, and replace what netplan has set. */
static void pass_through(Setting *root, const Setting *owner)
{
    const Setting *settings = tree_section(tree_section(owner, "networkmanager"), "passthrough");
    for (const Setting *key = tree_first(settings); key; key = key->next) {
        g_auto(GStrv) parts = g_strsplit(key->name, ".", 2);
        if (g_strv_length(parts) < 2 || !names_list_has("802-1x wifi-security", parts[0]))
            continue;
        Location where = location_at(root->where, key->where.line);
        Setting *group = tree_section(root, parts[0]);
        tree_add(group ? group : tree_add_section(root, parts[0], NULL, where), parts[1], key->value, where,
                 LAST_COUNTS);
    }
}

static void describe_as_keyfile(Netplan *netplan, const Setting *auth, const Setting *owner, gboolean is_wifi)
{
    g_autoptr(Setting) root = tree_new(auth->where);
    root->where.format = "netplan-networkmanager";
    if (tree_any(auth, "method"))
        tree_copy(tree_add_section(root, "802-1x", NULL, root->where), auth, keyfile_names);
    g_autofree char *management = management_of(auth) ? g_ascii_strdown(management_of(auth), -1) : NULL;
    if (is_wifi && management)
        tree_set_from(tree_add_section(root, "wifi-security", NULL, root->where), "key-mgmt", management, auth,
                      "key-management");
    pass_through(root, owner);
    if (management && !tree_section(root, "802-1x"))
        facts_add(netplan->facts, FACT_FAULT, tree_location(auth, "key-management"),
                  "NetworkManager refuses 802.1X without a method.");
    else
        network_manager_describe(netplan->facts, root);
}

/* An access point, or a wired device. */
static void describe_network(Netplan *netplan, const Setting *owner, gboolean is_wifi)
{
    if (!g_hash_table_add(netplan->seen, owner->children))
        return;
    Location where = owner->where;
    where.name = g_intern_string(owner->name);
    netplan->networks++;
    if (tree_section(owner, "<<") || g_str_equal(where.name, "<<")) {
        facts_add(netplan->facts, FACT_UNKNOWN_SETTING, where, "netplan does not take YAML's merge key.");
        return;
    }
    g_autoptr(Setting) auth = tree_add_section(NULL, "auth", NULL, where);
    read_auth(netplan, auth, tree_section(owner, "auth"));
    if (!tree_any(auth, "key-management method") && tree_any(auth, "ca-certificate client-certificate phase2-auth"))
        facts_add(netplan->facts, FACT_UNKNOWN_SETTING, where, "The rest of this auth block must be in another file.");
    else if (netplan->on_network_manager)
        describe_as_keyfile(netplan, auth, owner, is_wifi);
    else
        describe_as_supplicant(netplan, auth, is_wifi);
}

static gboolean is_network_manager(const Setting *owner, gboolean inherited)
{
    const Setting *renderer = tree_section(owner, "renderer");
    return renderer ? g_str_equal(renderer->value, "NetworkManager") : inherited;
}

static void describe_devices(Netplan *netplan, const Setting *network, const char *kind)
{
    const Setting *devices = tree_section(network, kind);
    gboolean inherited = is_network_manager(devices, is_network_manager(network, FALSE));
    for (const Setting *device = tree_first(devices); device; device = device->next) {
        const Setting *points = tree_section(device, "access-points");
        if (g_str_equal(device->name, "renderer"))
            continue;
        netplan->on_network_manager = is_network_manager(device, inherited);
        if (!points)
            describe_network(netplan, device, FALSE);
        else if (g_hash_table_add(netplan->seen, points->children))
            for (const Setting *point = tree_first(points); point; point = point->next)
                describe_network(netplan, point, TRUE);
    }
}

gboolean netplan_confirm(const char *text)
{
    g_autoptr(Setting) root = tree_new((Location){.file = ""});
    g_autofree char *copy = g_strdup(text);
    /* A damaged file is netplan's if it starts as one, so that the error is reported. */
    return netplan_parse(NULL, root, copy, NULL)
               ? find_network(root) != NULL
               : g_regex_match_simple("\\A(?:\\s++|#.*+|---)*+network:", text, G_REGEX_RAW, 0);
}

void netplan_describe(ConfigFacts *facts, Setting *root)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Netplan netplan = {facts, seen};
    describe_devices(&netplan, find_network(root), "ethernets");
    describe_devices(&netplan, find_network(root), "wifis");
    if (netplan.networks == 0)
        facts_add(facts, FACT_NO_8021X, root->where, NULL);
}
