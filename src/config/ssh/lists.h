/* Lists of algorithms, as one release of OpenSSH reads them. The names are facts of data/implementations.csv. An array
 * holds interned names, so its members can be compared by address. */
#pragma once

#include "config/facts.h"
#include "software/software.h"

/* Returns the names in a fact. */
GPtrArray *ssh_names(const Implementation *release, const char *fact);

/* Returns the first name in a setting's value that the release refuses, interned; or NULL. */
const char *ssh_find_refused(const Implementation *release, Purpose purpose, const char *value);

/* Returns the list that results from a value, with its +, - or ^ and its wildcards, and from the defaults in the fact
 * `defaults`. `value` is NULL where nothing is set. */
GPtrArray *ssh_assemble(const Implementation *release, Purpose purpose, const char *defaults, const char *value);

/* Returns NIST's security category of an algorithm, or 0 for a classical one. */
guint ssh_level(const Implementation *release, const char *name);

/* Returns the types of sshd's host keys, such as "ssh-rsa"; NULL unless all of them could be read. */
GPtrArray *ssh_read_host_keys(ConfigFiles *files, const Setting *root, const Implementation *release);

/* Whether a key of one of these types can sign with the algorithm. */
gboolean ssh_keys_can_sign(const GPtrArray *types, const char *algorithm);
