#!/usr/bin/env bash
# Runs in the guest, in the test's folder: an access point on wlan1, and pqtoll on wlan0. Usage: radio.sh PQTOLL
export PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/run/tmp HOME=/run/tmp
pqtoll=$1
ssid='lab, "5 GHz" '

await() {
    for _ in $(seq 300); do
        ! grep -qs "$2" "$1" || return 0
        sleep 0.1
    done
    cat "$1"
    exit 1
}

describe() {
    { ip -o link show wlan0 | grep -o '<[^>]*>\|link/ether [^ ]*'; iw dev wlan0 link; } >"$1.state"
}

try() {
    local name=$1
    shift
    "$pqtoll" wifi --via wlan0 --ssid "$ssid" --pki pki --db /run/tmp/db --timeout 30s --json "$@" >"$name.json" 2>"$name.err"
    echo $? >"$name.status"
    describe "$name"
    echo "$name: $SECONDS s"
}

"$pqtoll" exec env OPENSSL_CONF=openssl.cnf hostapd ap.conf >ap.log 2>&1 &
await ap.log AP-ENABLED
describe before
try sessions --session full,resumed,pmksa --runs 2 --pcap air.pcap --keep kept
try access_point --via wlan1 --runs 1
"$pqtoll" report /run/tmp/db >report.txt

ip link set wlan0 up
describe up
PQTOLL_PASSWORD='a b, #c' try peap --method peap --user alice --kem X25519 --runs 1
PQTOLL_PASSWORD=wrong try wrong --method ttls-pap --user alice --kem X25519 --runs 30
try untrusted --server-name other.test --runs 1
try absent --ssid elsewhere --runs 1

"$pqtoll" exec wpa_supplicant -i wlan0 -C /run/tmp/other >other.log 2>&1 &
other=$!
await /proc/net/unix /run/tmp/other/wlan0
try managed --runs 1
kill "$other" && echo survived >other.alive
