#include "commands/progress.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"

enum { BAR_WIDTH = 30, LINE_WIDTH = 78 };

ProgressBar progress_bar_new(const OutputSettings *output)
{
    return (ProgressBar){isatty(STDERR_FILENO) && !output->quiet, clock_now_ns()};
}

const char *progress_format_time(double seconds)
{
    gint64 whole = (gint64)ceil(MAX(seconds, 0));
    if (whole >= 3600)
        return intern_printf("%" G_GINT64_FORMAT " h %d min", whole / 3600, (int)(whole / 60 % 60));
    return whole >= 60 ? intern_printf("%d min %d s", (int)(whole / 60), (int)(whole % 60))
                       : intern_printf("%d s", (int)whole);
}

void progress_bar_draw(const Progress *progress, gpointer data)
{
    ProgressBar *bar = data;
    if (!bar->shown || clock_now_ns() - bar->drawn_ns < NS_PER_S / 5)
        return;
    bar->drawn_ns = clock_now_ns();
    double spent_s = (double)(bar->drawn_ns - bar->began_ns) / NS_PER_S;
    double share = progress->clocked ? spent_s / (spent_s + fmax(progress->left_s, 0))
                                     : (double)progress->attempts / (double)MAX(progress->planned, 1);
    g_autofree char *filled = g_strnfill((gsize)(BAR_WIDTH * share), '#');
    g_autofree char *of =
        progress->clocked ? g_strdup(" attempts") : g_strdup_printf("/%" G_GUINT64_FORMAT, progress->planned);
    g_autofree char *line = g_strdup_printf("[%-*s] %" G_GUINT64_FORMAT "%s, about %s left", BAR_WIDTH, filled,
                                            progress->attempts, of, progress_format_time(progress->left_s));
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
}

void progress_bar_erase(const ProgressBar *bar)
{
    if (bar->drawn_ns)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}
