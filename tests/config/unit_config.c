/* Parsers and describers without an audit, and the audit's rule for an offer of algorithms in any protocol. */
#include "commands/audit/inventory.h"
#include "config/formats.h"
#include "config/releases.h"

#include "../fuzz/stock_catalog.h"

static Setting *parse(ConfigFiles *files, const char *source, const char *format_name)
{
    g_autofree char *text = g_strdup(source);
    const ConfigFormat *format = formats_recognise(files, "file", text);
    g_assert_cmpstr(format->name, ==, format_name);
    return formats_parse(files, format, "folder/file", text, NULL);
}

static void test_tree_has_locations(void)
{
    ConfigFiles *files = config_files_new(FALSE);
    g_autoptr(Setting) root = parse(files, "$INCLUDE other\nclient ap {\n\n  secret = 'a b'\n}\n", "freeradius");
    const Setting *secret = tree_find(tree_labelled(root, "client", "ap"), "secret");
    g_assert_cmpstr(secret->value, ==, "a b");
    g_assert_cmpstr(secret->where.file, ==, "folder/file");
    g_assert_cmpuint(secret->where.line, ==, 4);
    g_assert_cmpuint(files->facts->len, ==, 1);
    g_assert_cmpint(g_array_index(files->facts, Fact, 0).kind, ==, FACT_UNKNOWN_SETTING);
    g_assert_cmpuint(g_array_index(files->facts, Fact, 0).where.line, ==, 1);
    config_files_free(files);
}

static void test_yaml_aliases(void)
{
    ConfigFiles *files = config_files_new(FALSE);
    g_autoptr(Setting) root =
        parse(files, "network:\n  ethernets:\n    a: &x {auth: {method: tls}, self: *x}\n    b: *x\n", "netplan");
    const Setting *b = tree_section(tree_section(tree_section(root, "network"), "ethernets"), "b");
    g_assert_cmpuint(b->where.line, ==, 4);
    g_assert_cmpstr(tree_section(tree_section(b, "auth"), "method")->value, ==, "tls");
    g_assert_null(tree_first(tree_section(b, "self")));
    config_files_free(files);
}

static void test_facts_follow_the_release(void)
{
    static const char *const releases[] = {"freeradius-3.2.1", "freeradius-3.0.27"};
    for (guint is_fixed = 0; is_fixed < 2; is_fixed++) {
        ConfigFacts *facts = facts_new(stock_catalog(), FALSE, NULL);
        char text[] = "home_server a {\n secret = abc\n require_message_authenticator = yes\n}\n";
        g_assert_true(releases_name_program(facts->releases, releases[is_fixed], NULL));
        g_assert_true(formats_read(facts, formats_recognise(facts->files, "file", text), "file", text, NULL));
        const Fact *list = (const Fact *)facts->files->facts->data;
        g_assert_cmpuint(facts->files->facts->len, ==, is_fixed ? 1 : 2);
        g_assert_cmpint(list[0].kind, ==, FACT_RADIUS);
        g_assert_cmpstr(list[0].details, ==, "abc");
        if (!is_fixed) {
            g_assert_cmpint(list[1].kind, ==, FACT_OPTIONAL_MESSAGE_AUTHENTICATOR);
            g_assert_cmpstr(releases_since(facts, list[1].without), ==, "3.0.27 or 3.2.5");
        }
        facts_free(facts);
    }
}

/* Returns the only finding for an offer of `count` algorithms, or zeros if there is none. */
static Finding judge_offer(Purpose purpose, const Asset *algorithms, guint count, Feature without)
{
    g_autoptr(Audit) audit = audit_new(stock_catalog(), FALSE, NULL);
    Fact *fact = facts_add_details(audit->facts, FACT_OFFER, (Location){"freeradius", "file", 7}, algorithms,
                                   count * sizeof(Asset));
    fact->offer.purpose = purpose;
    fact->offer.count = count;
    fact->without = without;
    g_autoptr(GArray) findings = findings_new();
    json_decref(audit_finish(audit, &(Horizon){0}, findings));
    g_assert_cmpuint(audit->holdings->len, ==, count);
    g_assert_cmpuint(findings->len, <=, 1);
    return findings->len ? g_array_index(findings, Finding, 0) : (Finding){0};
}

static void test_offers(void)
{
    const Asset some[] = {{ASSET_GROUP, "new", STRENGTH_QUANTUM_SAFE, 3},
                          {ASSET_GROUP, "old", STRENGTH_CLASSICAL},
                          {ASSET_GROUP, "odd", STRENGTH_UNKNOWN}};
    const Feature always = {0};
    g_assert_null(judge_offer(PURPOSE_KEY_EXCHANGE, some, 1, always).id);
    g_assert_cmpstr(judge_offer(PURPOSE_KEY_EXCHANGE, some + 1, 1, always).id, ==, "classical-key-exchange");
    g_assert_cmpstr(judge_offer(PURPOSE_KEY_EXCHANGE, some + 2, 1, always).id, ==, "unknown-key-exchange");
    g_assert_cmpstr(judge_offer(PURPOSE_SERVER_SIGNATURE, some, 2, always).id, ==, "classical-server-key");
    g_assert_cmpstr(judge_offer(PURPOSE_CLIENT_SIGNATURE, some, 2, always).id, ==, "classical-client-key");
    Finding mixed = judge_offer(PURPOSE_KEY_EXCHANGE, some, 2, (Feature){"openssl", "post_quantum"});
    g_assert_cmpstr(mixed.id, ==, "classical-fallback");
    g_assert_cmpstr(mixed.detail, ==,
                    "old is allowed. This holds for OpenSSL before 3.5; --openssl names the version in use.");
    g_assert_nonnull(strstr(mixed.edit.lines, "\"new\""));
}

static void test_a_part_has_its_own_risk(void)
{
    g_autoptr(GArray) risks = risks_load();
    g_assert_cmpstr(risks_find(risks, "radius", "key-transport")->id, ==, "radius-key-transport");
    g_assert_cmpstr(risks_find(risks, "radius", "leap")->id, ==, "leap");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/config/tree-has-locations", test_tree_has_locations);
    g_test_add_func("/config/yaml-aliases", test_yaml_aliases);
    g_test_add_func("/config/facts-follow-the-release", test_facts_follow_the_release);
    g_test_add_func("/config/offers", test_offers);
    g_test_add_func("/config/a-part-has-its-own-risk", test_a_part_has_its_own_risk);
    return g_test_run();
}
