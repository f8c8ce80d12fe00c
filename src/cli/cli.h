/* Turns the words of a command line into a command's settings, and calls the command. */
#pragma once

int cli_main(int count, char **words);
