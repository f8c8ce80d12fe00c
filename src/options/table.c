#include "options/table.h"

#include "base/clock.h"
#include "base/names.h"

#define MEASURING "wifi tls speed load"
#define PRINTING MEASURING " probe analyze check report pki list doctor audit advise"
#define LIST OPTION_LIST
#define WHOLE_RUN OPTION_WHOLE_RUN
#define FLAG_ONLY OPTION_FLAG_ONLY

const char *const option_kinds[] = {"wifi", "tls", "speed", "load", NULL};

/* clang-format off */
const Option option_table[] = {
    {"sig", "wifi tls load", OPTION_SIGNATURE, LIST, "NAMES", "ML-DSA-65", "Signature algorithms of the certificates"},
    {"sig", "pki serve", OPTION_SIGNATURE, 0, "NAME", "ML-DSA-65", "Signature algorithm of the certificates"},
    {"sig", "speed", OPTION_SIGNATURE, LIST, "NAMES", NULL, "Signature algorithms (ML-DSA-65, if no algorithm is named)"},
    {"kem", "wifi tls check load", OPTION_KEM, LIST, "NAMES", "X25519MLKEM768", "Key exchanges"},
    {"kem", "speed", OPTION_KEM, LIST, "NAMES", NULL, "Key exchanges (X25519MLKEM768, if no algorithm is named)"},
    {"suites", "wifi tls load", OPTION_SUITE, LIST, "PAIRS", NULL, "SIG/KEM pairs, in place of every --sig with every --kem"},
    {"ca-sig", "wifi tls load", OPTION_SIGNATURE, LIST, "NAMES", NULL, "Signature algorithms of the CAs, if not the leaves'"},
    {"ca-sig", "pki serve", OPTION_SIGNATURE, 0, "NAME", NULL, "Signature algorithm of the CAs, if not the leaves'"},
    {"intermediates", "wifi tls load", OPTION_INTEGER, LIST, "COUNTS", "0", "Intermediate CAs in each chain", NULL, 0, 8},
    {"intermediates", "pki serve", OPTION_INTEGER, 0, "COUNT", "0", "Intermediate CAs in each chain", NULL, 0, 8},
    {"send-root", "wifi tls load", OPTION_SWITCH, LIST, NULL, "no", "Both sides send their root; --send-root=no,yes compares"},
    {"send-root", "pki serve", OPTION_SWITCH, 0, NULL, "no", "Put each root into its chain's file"},
    {"method", "wifi check load", OPTION_CHOICE, LIST, "NAMES", "tls", "EAP methods", "tls ttls-pap ttls-mschapv2 peap"},
    {"session", "wifi", OPTION_CHOICE, LIST, "NAMES", "full", "Handshakes; pmksa only with --via", "full resumed pmksa"},
    {"session", "tls load", OPTION_CHOICE, LIST, "NAMES", "full", "Handshakes", "full resumed"},
    {"server", "wifi", OPTION_TEXT, LIST, "NAMES", "freeradius", "freeradius or hostapd; for the model also as freeradius-3.2.1"},
    {"supplicant", "wifi", OPTION_TEXT, LIST, "NAMES", NULL, "For the model: wpa_supplicant, or another in \"pqtoll list\""},
    {"link", "wifi check", OPTION_LINK, LIST, "NAMES", "wifi-5", "wifi-5, wifi-2.4 or wired"},
    {"signal", "wifi tls check", OPTION_SIGNAL, LIST, "NAMES", "good", "good, fair or poor"},
    {"snr", "wifi tls check", OPTION_NUMBER, LIST, "DB", NULL, "Mean signal-to-noise ratios, in place of --signal", "dB", -20, 100},
    {"phy-rate", "wifi check", OPTION_NUMBER, LIST, "MBPS", NULL, "Rates of EAPOL frames, if not the band's lowest", "Mb/s", 1, 54},
    {"backhaul", "wifi check", OPTION_DURATION, LIST, "TIMES", "0ms", "Round-trip times from access point to server", NULL, 0, 2 * NS_PER_S},
    {"fragment", "wifi check load", OPTION_INTEGER, LIST, "BYTES", NULL, "fragment_size on both ends, if not each daemon's own", NULL, 100, 4000},
    {"engine", "wifi", OPTION_TEXT, 0, "NAME", "testbed", "testbed runs the real daemons; model computes"},
    {"limits", "wifi", OPTION_CHOICE, LIST, "NAMES", "stock", "For the model: the daemons' limits", "stock none"},
    {"calibration", "wifi", OPTION_PATH, WHOLE_RUN, "FILE", NULL, "For the model: fit the daemons' speed to this database's testbed runs"},
    {"device", "wifi tls", OPTION_DEVICE, LIST, "NAMES", NULL, "Slow the client down to cortex-m4, a device file, or none"},
    {"baseline", "wifi load", OPTION_SUITE, 0, "PAIR", "RSA-2048/X25519", "The classical SIG/KEM to compare with, or none"},

    {"link", "tls", OPTION_LINK, LIST, "NAMES", "localhost", "The client's link: localhost, lan, wifi-5, wifi-2.4, lte, 5g or nb-iot"},
    {"server-link", "tls", OPTION_LINK, LIST, "NAMES", NULL, "The server's link, if it is itself a mobile device"},
    {"phy-rate", "tls", OPTION_NUMBER, LIST, "MBPS", NULL, "Rates of Wi-Fi frames, if not the best for the signal", "Mb/s", 1, 54},
    {"delay", "tls", OPTION_DURATION, LIST, "TIMES", NULL, "One-way delays, in place of the link's", NULL, 0, 10 * NS_PER_S},
    {"jitter", "tls", OPTION_DURATION, LIST, "TIMES", NULL, "How far the delay varies either way", NULL, 0, 10 * NS_PER_S},
    {"loss", "tls", OPTION_NUMBER, LIST, "PERCENTS", NULL, "Packet loss in each direction", "%", 0, 100},
    {"rate", "tls", OPTION_NUMBER, LIST, "MBPS", NULL, "Rates in each direction, in place of the link's", "Mb/s", 0.001, 100000},
    {"mtu", "tls", OPTION_INTEGER, LIST, "BYTES", NULL, "MTUs, in place of the link's", NULL, 128, 9000},
    {"initcwnd", "tls", OPTION_INTEGER, LIST, "SEGMENTS", NULL, "TCP's initial windows on both sides, if not Linux's 10", NULL, 1, 1000},
    {"congestion", "tls", OPTION_TEXT, LIST, "NAMES", "reno", "TCP's congestion controls"},
    {"congestion", "serve", OPTION_TEXT, 0, "NAME", "reno", "TCP's congestion control"},
    {"mutual", "tls", OPTION_SWITCH, LIST, NULL, "no", "The client has a certificate too"},
    {"mutual", "serve", OPTION_SWITCH, 0, NULL, "no", "Demand a certificate of each client"},
    {"payload", "tls", OPTION_INTEGER, LIST, "BYTES", "0", "Sizes of the response, for the time to its last byte", NULL, 0, 1 << 30},
    {"clients", "tls", OPTION_INTEGER, LIST, "COUNTS", NULL, "Clients at once (1; with --arrivals, as many as arrive)", NULL, 1, 10000},
    {"arrivals", "tls load", OPTION_NUMBER, LIST, "RATES", NULL, "Start so many attempts a second, whether or not others have ended", "/s", 0.01, 1000000},
    {"workers", "tls", OPTION_INTEGER, LIST, "COUNTS", "1", "Processes on each side", NULL, 1, 256},
    {"workers", "serve", OPTION_INTEGER, 0, "COUNT", "1", "Processes", NULL, 1, 256},
    {"upf", "tls", OPTION_TEXT, LIST, "ADDRS", NULL, "Go through the real UPF whose PFCP is at this IPv4 address"},
    {"upf-client", "tls", OPTION_TEXT, LIST, "ADDRS", "10.45.255.254", "The client's address in that UPF's subnet"},
    {"upf-gateway", "tls", OPTION_TEXT, LIST, "ADDRS", "10.45.0.1", "This host's address beyond that UPF, for the server"},
    {"target", "tls", OPTION_TEXT, LIST, "HOST:PORTS", NULL, "Measure against this server, over this host's network"},
    {"via", "tls", OPTION_TEXT, LIST, "IFACES", NULL, "Reach the target by this interface"},
    {"ca", "tls", OPTION_PATH, LIST, "FILES", NULL, "The target's roots, if not the system's"},
    {"server-name", "tls", OPTION_TEXT, LIST, "NAMES", NULL, "The name to ask the target for, and to check"},
    {"insecure", "tls", OPTION_SWITCH, LIST, NULL, "no", "Accept any chain from the target"},
    {"baseline", "tls", OPTION_SUITE, 0, "PAIR", "ECDSA-P256/X25519", "The classical SIG/KEM to compare with, or none"},
    {"kem", "serve", OPTION_KEM, LIST, "NAMES", NULL, "Key exchanges to accept, if not all"},
    {"listen", "serve", OPTION_TEXT, 0, "[HOST:]PORT", "127.0.0.1:4433", "Where to listen"},

    {"transport", "wifi", OPTION_CHOICE, LIST, "NAMES", NULL, "RADIUS on the backhaul, if not over UDP", "udp radsec"},
    {"clients", "wifi", OPTION_INTEGER, LIST, "COUNTS", NULL, "Clients that start together, if more than one", NULL, 1, 10000},
    {"busy", "wifi", OPTION_NUMBER, LIST, "PERCENTS", NULL, "Airtime that other traffic takes", "%", 0, 90},
    {"access-points", "wifi", OPTION_INTEGER, LIST, "COUNTS", NULL, "For the model: access points, each on its own channel", NULL, 1, 10000},
    {"workers", "wifi", OPTION_INTEGER, LIST, "COUNTS", NULL, "For the model: the server's cores, if more than one", NULL, 1, 256},
    {"via", "wifi", OPTION_TEXT, 0, "IFACE", NULL, "Use this real radio, against your own access point"},
    {"ssid", "wifi", OPTION_TEXT, 0, "NAME", NULL, "For --via: the network's name"},

    {"pki", "wifi tls serve load probe", OPTION_PATH, 0, "DIR", NULL, "Certificates as \"pqtoll pki\" writes them"},
    {"server-chain", "wifi tls serve load", OPTION_PATH, 0, "FILE", NULL, "Your server's certificates, as it sends them"},
    {"server-key", "wifi tls serve load", OPTION_PATH, 0, "FILE", NULL, "Its key, if not in that file"},
    {"server-ca", "wifi tls serve load", OPTION_PATH, 0, "FILE", NULL, "Its root, if not in that file"},
    {"client-chain", "wifi tls serve load probe", OPTION_PATH, 0, "FILE", NULL, "Your client's certificates, as it sends them"},
    {"client-key", "wifi tls serve load probe", OPTION_PATH, 0, "FILE", NULL, "Its key, if not in that file"},
    {"client-ca", "wifi tls serve", OPTION_PATH, 0, "FILE", NULL, "Its root, if not in that file"},

    {"server-chain", "check advise", OPTION_PATH, 0, "FILE", NULL, "The server's certificate file"},
    {"client-chain", "check advise", OPTION_PATH, 0, "FILE", NULL, "A client's, if not as large as the server's"},
    {"server-trusts", "check advise", OPTION_PATH, 0, "FILE", NULL, "The server's CA file, from which it completes its chain"},
    {"client-trusts", "check advise", OPTION_PATH, 0, "FILE", NULL, "The client's CA file, from which it completes its chain"},
    {"sig", "check", OPTION_SIGNATURE, LIST, "NAMES", NULL, "Answer for the chains reissued with these algorithms"},
    {"server", "check", OPTION_TEXT, LIST, "NAMES", NULL, "Servers, as freeradius-3.2.1, if not all that are known"},
    {"supplicant", "check", OPTION_TEXT, LIST, "NAMES", NULL, "Supplicants, if not all that are known"},
    {"client-fragment", "check", OPTION_INTEGER, 0, "BYTES", NULL, "TLS bytes in a fragment towards the server, if a switch cuts them", NULL, 100, 4000},
    {"framed-mtu", "check", OPTION_INTEGER, 0, "BYTES", NULL, "The access point's Framed-MTU, if not 1400", NULL, 101, 4000},
    {"radius-mtu", "check", OPTION_INTEGER, 0, "BYTES", "1500", "The MTU between access point and server", NULL, 576, 65535},
    {"runs", "check", OPTION_INTEGER, 0, "N", "7", "Attempts behind each time; a poor signal needs more", NULL, 1, 100000},

    {"server", "audit", OPTION_TEXT, LIST, "NAMES", NULL, "The programs that will read the files, as freeradius-3.2.1"},
    {"openssl", "audit", OPTION_TEXT, 0, "VERSION", NULL, "The OpenSSL that they run on, as 3.0"},
    {"secrecy-years", "audit", OPTION_NUMBER, 0, "YEARS", "10", "How long traffic must stay secret; this or the next two apply Mosca's inequality", NULL, 0, 200},
    {"quantum-year", "audit", OPTION_INTEGER, 0, "YEAR", "2035", "When you assume that Shor's algorithm can be run", NULL, 2000, 2200},
    {"migration-years", "audit", OPTION_NUMBER, 0, "YEARS", "0", "How long a fix takes to reach every device", NULL, 0, 50},
    {"cbom", "audit", OPTION_SWITCH, 0, NULL, "no", "Print a CycloneDX 1.6 cryptographic bill of materials"},

    {"policy", "advise", OPTION_TEXT, LIST, "NAMES", "nist,hybrid-kem", "nist, hybrid, hybrid-kem, cnsa2, kpqc or any; all that are named must hold"},
    {"level", "advise", OPTION_INTEGER, 0, "N", "3", "The least NIST level", NULL, 1, 5},
    {"budget", "advise", OPTION_DURATION, 0, "TIME", NULL, "The longest median authentication", NULL, 1, 3600 * NS_PER_S},
    {"link", "advise", OPTION_LINK, 0, "NAME", "wifi-5", "wifi-5, wifi-2.4 or wired"},
    {"signal", "advise", OPTION_SIGNAL, 0, "NAME", "good", "good, fair or poor"},
    {"backhaul", "advise", OPTION_DURATION, 0, "TIME", "0ms", "Round-trip time from access point to server", NULL, 0, 2 * NS_PER_S},
    {"server", "advise", OPTION_TEXT, 0, "NAME", "freeradius", "freeradius or hostapd, or with a version, as freeradius-3.2.1"},
    {"supplicant", "advise", OPTION_TEXT, LIST, "NAMES", "wpa_supplicant", "Those in use; a suite must get through on each"},
    {"device", "advise", OPTION_DEVICE, 0, "NAME", NULL, "The client is this slow: cortex-m4, or a device file"},
    {"method", "advise", OPTION_CHOICE, 0, "NAME", "tls", "The EAP method", "tls ttls-pap ttls-mschapv2 peap"},
    {"intermediates", "advise", OPTION_INTEGER, 0, "COUNT", "0", "Intermediate CAs in each chain", NULL, 0, 8},
    {"fragment", "advise", OPTION_INTEGER, 0, "BYTES", NULL, "fragment_size on both ends, if not each daemon's own", NULL, 100, 4000},
    {"sig", "advise", OPTION_SIGNATURE, LIST, "NAMES", NULL, "Consider only these signature algorithms"},
    {"kem", "advise", OPTION_KEM, LIST, "NAMES", NULL, "Consider only these key exchanges"},
    {"ca-sig", "advise", OPTION_SIGNATURE, 0, "NAME", NULL, "For the model: the CAs' algorithm, if not the leaves'"},
    {"top", "advise", OPTION_INTEGER, 0, "N", "10", "Suites to list besides the Pareto front", NULL, 1, 100000},
    {"out", "advise", OPTION_PATH, 0, "DIR", NULL, "Write the daemons' settings for the first choice there"},

    {"what-if", "analyze", OPTION_SUITE, LIST, "PAIRS", NULL, "SIG/KEM pairs to model on the captured network"},
    {"server", "analyze", OPTION_TEXT, 0, "NAME", "freeradius", "For --what-if: whose limits apply, as freeradius-3.2.1"},
    {"supplicant", "analyze", OPTION_TEXT, 0, "NAME", "wpa_supplicant", "For --what-if: whose limits apply"},
    {"intermediates", "analyze", OPTION_INTEGER, 0, "COUNT", "0", "For --what-if: intermediate CAs in each chain, if not as captured", NULL, 0, 8},
    {"send-root", "analyze", OPTION_SWITCH, 0, NULL, "no", "For --what-if: both sides send their root"},
    {"identities", "analyze", OPTION_SWITCH, 0, NULL, "no", "Also print EAP identities, and MAC and IP addresses"},

    {"target", "load", OPTION_TEXT, LIST, "HOST:PORTS", NULL, "Your RADIUS server, in place of pqtoll's own"},
    {"target", "probe", OPTION_TEXT, 0, "HOST:PORT", NULL, "Your RADIUS server"},
    {"server", "load", OPTION_CHOICE, LIST, "NAMES", "freeradius", "pqtoll's own server", "freeradius hostapd"},
    {"transport", "load", OPTION_CHOICE, LIST, "NAMES", "udp", "How RADIUS is carried", "udp radsec"},
    {"transport", "probe", OPTION_CHOICE, 0, "NAME", "udp", "How RADIUS is carried", "udp radsec"},
    {"clients", "load", OPTION_INTEGER, LIST, "COUNTS", NULL, "Clients at once (1; with --arrivals, as many as arrive)", NULL, 1, 50000},
    {"duration", "load", OPTION_DURATION, LIST, "TIMES", NULL, "Offer load for so long, in place of --runs", "s", 10 * NS_PER_MS, 86400 * NS_PER_S},
    {"resume", "load", OPTION_NUMBER, LIST, "PERCENTS", NULL, "The share of sessions that are resumed", "%", 0, 100},
    {"find-capacity", "load", OPTION_SWITCH, 0, NULL, "no", "Find the highest rate that keeps --p99, in steps of --duration (6s)"},
    {"p99", "load", OPTION_DURATION, LIST, "TIMES", "500ms", "For --find-capacity: what 99% of attempts must stay within", NULL, NS_PER_US, 3600 * NS_PER_S},
    {"start-at", "load", OPTION_TEXT, WHOLE_RUN, "TIME", NULL, "Begin then (ISO 8601 or Unix seconds), with other generators as one"},
    {"method", "probe", OPTION_CHOICE, 0, "NAME", NULL, "The EAP method, if not the first that fits", "tls ttls-pap ttls-mschapv2 peap"},
    {"kem", "probe", OPTION_KEM, LIST, "NAMES", NULL, "Key exchanges to try, if not all"},
    {"pace", "probe", OPTION_DURATION, 0, "TIME", "200ms", "The pause between handshakes", NULL, 0, 60 * NS_PER_S},
    {"timeout", "probe", OPTION_DURATION, 0, "TIME", "10s", "A request is given up after so long", "s", NS_PER_MS, 3600 * NS_PER_S},
    {"retry", "load probe", OPTION_DURATION, 0, "TIME", "2s", "A request is sent again after so long, then twice that", "s", NS_PER_MS, 16 * NS_PER_S},
    {"secret-file", "load probe", OPTION_PATH, 0, "FILE", NULL, "The target's shared secret, if not in PQTOLL_SECRET"},
    {"ca", "wifi load probe", OPTION_PATH, 0, "FILE", NULL, "The root that the target's chain must lead to"},
    {"server-name", "wifi load probe", OPTION_TEXT, 0, "NAME", NULL, "The name that its certificate must have"},
    {"user", "wifi load probe", OPTION_TEXT, 0, "NAME", NULL, "The account to log in with"},
    {"password-file", "wifi load probe", OPTION_PATH, 0, "FILE", NULL, "Its password, if not in PQTOLL_PASSWORD"},
    {"identity", "wifi load probe", OPTION_TEXT, 0, "NAME", NULL, "The identity in the clear, if not the user or anonymous@realm"},
    {"radsec-chain", "load probe", OPTION_PATH, 0, "FILE", NULL, "The certificates for RadSec, if not the client's"},
    {"radsec-key", "load probe", OPTION_PATH, 0, "FILE", NULL, "Their key, if not in that file"},
    {"radsec-ca", "load probe", OPTION_PATH, 0, "FILE", NULL, "The root of the target's RadSec certificate, if not --ca"},
    {"radsec-name", "load probe", OPTION_TEXT, 0, "NAME", NULL, "Its name, if not --server-name"},

    {"out", "pki", OPTION_PATH, 0, "DIR", NULL, "The folder to write to"},
    {"server-name", "pki", OPTION_TEXT, 0, "NAME", "radius.test", "The server's DNS name"},
    {"force", "advise pki", OPTION_SWITCH, 0, NULL, "no", "Overwrite the files that are there"},
    {"force", MEASURING " audit report", OPTION_SWITCH, WHOLE_RUN, NULL, "no", "Replace an output file that is not a page of pqtoll's"},

    {"runs", MEASURING, OPTION_INTEGER, 0, "N", "30", "Attempts for each cell", NULL, 1, 10000000},
    {"timeout", "wifi check", OPTION_DURATION, 0, "TIME", NULL, "Fail after so long without progress, before the daemons give up", "s", NS_PER_MS, 3600 * NS_PER_S},
    {"timeout", "tls speed load serve", OPTION_DURATION, 0, "TIME", "10s", "An attempt fails after so long without progress", "s", NS_PER_MS, 3600 * NS_PER_S},
    {"seed", MEASURING, OPTION_INTEGER, WHOLE_RUN, "N", NULL, "Seeds the order and the links' chance events", NULL, 0, G_MAXUINT32},
    {"db", MEASURING, OPTION_PATH, WHOLE_RUN, "FILE", "pqtoll.db", "The database that the results are added to"},
    {"pcap", "wifi", OPTION_PATH, WHOLE_RUN, "FILE", NULL, "Write what the access point saw as a capture"},
    {"pcap", "tls", OPTION_PATH, WHOLE_RUN, "FILE", NULL, "Write the client's packets, on 5G in their tunnel, as a capture"},
    {"keep", "wifi tls load", OPTION_PATH, WHOLE_RUN, "DIR", NULL, "Leave the configurations and logs there"},
    {"daemons", "wifi doctor exec load", OPTION_PATH, WHOLE_RUN, "DIR", NULL, "Your own builds of the daemons"},
    {"provider", MEASURING " check serve pki list doctor exec audit probe", OPTION_PATH, LIST | WHOLE_RUN, "FILES", NULL, "More OpenSSL providers"},
    {"key-password-file", "wifi tls load serve probe check advise audit", OPTION_PATH, WHOLE_RUN, "FILE", NULL, "The password of encrypted keys and PKCS#12, if not in PQTOLL_KEY_PASSWORD"},
    {"meter", MEASURING, OPTION_CHOICE, WHOLE_RUN, "NAME", "auto", "The energy sensor", "auto rapl pi5 hwmon battery bench none"},
    {"watts", MEASURING " report", OPTION_NUMBER, WHOLE_RUN, "W", NULL, "Estimate energy from this power, in place of a meter", "W", 0, 100000},
    {"meter-file", "report", OPTION_PATH, 0, "FILE", NULL, "A bench meter's export, to lay over the runs by time"},
    {"meter-start", "report", OPTION_TEXT, 0, "TIME", NULL, "When its recording began, as ISO 8601 or Unix seconds"},
    {"volts", "report", OPTION_NUMBER, 0, "V", NULL, "The supply's voltage, where the export has none", "V", 0, 1000},
    {"save-device", "speed", OPTION_PATH, WHOLE_RUN, "FILE", NULL, "Write the times as a file for --device"},
    {"dry-run", MEASURING, OPTION_SWITCH, FLAG_ONLY, NULL, "no", "List the cells and the expected time, and run nothing"},
    {"continue", MEASURING, OPTION_SWITCH, FLAG_ONLY, NULL, "no", "Finish the database's last run of these cells"},
    {"shard", "run", OPTION_TEXT, FLAG_ONLY, "I/N", NULL, "Run only this share of the cells, as 1/4 to 4/4"},
    {"fetch-daemons", "doctor", OPTION_SWITCH, 0, NULL, "no", "First unpack the distribution's daemons for this user; no service is installed"},

    {"html", MEASURING " audit report", OPTION_PATH, WHOLE_RUN, "FILE", NULL, "Write the results as one page with charts"},
    {"samples", "report", OPTION_SWITCH, 0, NULL, "no", "Print every attempt, as CSV"},
    {"against", "report", OPTION_PATH, 0, "FILE", NULL, "Show what changed beyond noise since this older database"},
    {"tolerance", "report", OPTION_NUMBER, 0, "PERCENT", "5", "For --against: a time may move this much", "%", 0, 1000},
    {"json", PRINTING, OPTION_SWITCH, WHOLE_RUN, NULL, "no", "Print JSON"},
    {"csv", PRINTING, OPTION_SWITCH, WHOLE_RUN, NULL, "no", "Print CSV"},
    {"quiet", PRINTING " serve", OPTION_SWITCH, WHOLE_RUN, NULL, "no", "Print no progress and no notes on standard error"},
    {"strict", PRINTING, OPTION_SWITCH, WHOLE_RUN, NULL, "no", "Exit with 3 if a handshake failed or a finding is high"},
    {0},
};
/* clang-format on */

static gboolean option_belongs(const Option *option, const char *command)
{
    for (const char *const *kind = option_kinds; *kind && g_str_equal(command, "run"); kind++)
        if (names_list_has(option->commands, *kind))
            return TRUE;
    return names_list_has(option->commands, command);
}

const Option *option_find(const char *command, const char *name)
{
    for (const Option *option = option_table; option->name; option++)
        if (g_str_equal(option->name, name) && option_belongs(option, command))
            return option;
    return NULL;
}

const char **option_names(const char *command)
{
    GPtrArray *names = g_ptr_array_new();
    for (const Option *option = option_table; option->name; option++)
        if (option_find(command, option->name) == option)
            g_ptr_array_add(names, (gpointer)option->name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}
