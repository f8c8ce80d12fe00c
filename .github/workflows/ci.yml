name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run:
    strategy:
      fail-fast: false
      matrix:
        # 12 builds an OpenSSL of its own, and 13 takes the system's.
        image: ["debian:12", "debian:13"]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The tests need Debian's daemons and its Chromium, which is no snap. They make namespaces and mount in them, which
    # Docker's defaults forbid, and they kill processes whose children someone must then reap.
    container:
      image: ${{ matrix.image }}
      options: --privileged --init
    steps:
      - name: Install what a checkout and make need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git make procps
      - name: Allow unprivileged user namespaces, which the host's kernel restricts
        run: sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
