/* The manual page, from the tables of commands and options. data/manual.1 has the text around them. */
#pragma once

/* In man(7)'s roff. */
char *manual_render(void);
