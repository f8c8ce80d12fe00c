/* The syntax of sshd_config(5) and ssh_config(5). The tree has only the keywords that choose keys and key exchanges, in
 * lower case, with a section for each Host or Match block. The root is `unresolved` if an include was not read.
 * PubkeyAcceptedKeyTypes has its later name, PubkeyAcceptedAlgorithms, and is marked as `literal`. */
#pragma once

#include "config/formats.h"

/* Whether the tree is of sshd's file, and not of the client's. */
gboolean ssh_is_server(const Setting *root);

/* Whether the file names __PROGRAMDATA__, as Windows' stock sshd_config does. */
gboolean ssh_is_for_windows(const Setting *root);

/* Whether the file lies in a folder such as sshd_config.d, and so is a part of another. */
gboolean ssh_is_part(const Setting *root);

/* Returns where a path in the file leads, interned. The file's folder stands for /etc/ssh or ~/.ssh, so that a copy
 * reads like the original. Returns NULL where the path depends on the user, the host or the environment. */
const char *ssh_locate(const ConfigFiles *files, const Setting *root, const char *path);

/* Whether the tree is of a copy, and the existing file at `path` is not a part of that copy. */
gboolean ssh_is_outside_copy(const Setting *root, const char *path);

/* Whether update-crypto-policies wrote the setting, and a line that is added to the main file would win over it. */
gboolean ssh_is_replaceable_policy(const Setting *root, const Setting *setting);

/* Returns every setting of this keyword, in the order in which the program reads them. */
GPtrArray *ssh_find_all(const Setting *root, const char *keyword);

/* Returns those that take effect for some connection, and then a NULL if the default does too. */
GPtrArray *ssh_find_effective(const Setting *root, const char *keyword);
