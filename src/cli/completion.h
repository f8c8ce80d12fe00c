/* What the shell offers for a half-typed command line. scripts/completion.sh calls it. */
#pragma once

/* `line` ends at the cursor. The answer's first line is what the shell should add: files, file-list, folders, programs
 * or nothing. Each further line is a word that replaces the last one, or what follows its "--option=". */
char *completion_offer(const char *line);
