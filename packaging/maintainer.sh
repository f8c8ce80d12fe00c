#!/bin/sh
# Prints the .deb's Maintainer: whoever builds it, from Debian's variables, else from git, else the account.
name=${DEBFULLNAME:-$(git config user.name 2>/dev/null || id -un)}
address=${DEBEMAIL:-$(git config user.email 2>/dev/null || echo "$(id -un)@$(uname -n)")}
printf '%s <%s>' "$name" "$address"
