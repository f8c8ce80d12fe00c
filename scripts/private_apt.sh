# shellcheck shell=bash
# For scripts that unpack packages without installing them. It sets up $work, a folder that is removed on exit, and
# package lists of our own: the machine's may be stale or absent, and updating those takes root.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache"
apt_options=(-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o APT::Sandbox::User="$(id -un)")
apt-get -qq "${apt_options[@]}" update 2>"$work/update.log" || cat "$work/update.log" >&2

# unpack FOLDER PACKAGE...: replaces the folder.
unpack() {
    (cd "$work" && apt-get -qq "${apt_options[@]}" download "${@:2}")
    rm -rf "$1"
    mkdir -p "$1"
    for archive in "$work"/*.deb; do
        dpkg -x "$archive" "$1"
    done
}

# unpack_release NAME FOLDER PACKAGE...: those of a Debian release, with all their libraries.
# To apt, this is a machine with nothing installed.
unpack_release() {
    local state=$work/$1 archive mirror wanted
    # shellcheck disable=SC2016
    mirror=$(apt-get "${apt_options[@]}" indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    local options=(-qq -o Dir::State::status=/dev/null -o "Dir::State=$state" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    mkdir -p "$state/lists/partial" "$state/archives/partial" "$2"
    echo "deb $mirror $1 main" >"$state/sources.list"
    [ -n "$mirror" ] && apt-get "${options[@]}" update &&
        apt-get "${options[@]}" --yes --download-only --no-install-recommends install "${@:3}" >/dev/null || return
    for archive in "$state"/archives/*.deb; do
        for wanted in lib zlib openssl "${@:3}"; do
            [[ ${archive##*/} == "${wanted%%-*}"* ]] || continue
            dpkg -x "$archive" "$2" || return
            break
        done
    done
}
