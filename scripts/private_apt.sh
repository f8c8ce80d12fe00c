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
