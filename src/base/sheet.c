#include "base/sheet.h"

#include <errno.h>

#include "base/names.h"
#include "base/units.h"

enum { MOST_LINE_BYTES = 65536, MOST_NUMBER_BYTES = 64 };

static Sheet *sheet_new(const char *path, FILE *file)
{
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){g_intern_string(path), file, .text = g_string_new(NULL), .fields = g_ptr_array_new()};
    int first = getc(file);
    if (first == 0xff || first == 0xfe)
        sheet->utf16 = getc(file) == EOF ? 0 : first;
    else
        ungetc(first, file);
    return sheet;
}

Sheet *sheet_open(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        (void)error_input(error, "cannot read %s: %s", path, g_strerror(errno));
    return file ? sheet_new(path, file) : NULL;
}

Sheet *sheet_open_text(const char *name, const char *text)
{
    FILE *file = fmemopen((char *)text, strlen(text), "r");
    g_assert(file);
    return sheet_new(name, file);
}

void sheet_free(Sheet *sheet)
{
    fclose(sheet->file);
    g_string_free(sheet->text, TRUE);
    g_ptr_array_unref(sheet->fields);
    g_free(sheet);
}

gboolean sheet_error(const Sheet *sheet, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments), *valid = g_utf8_make_valid(cause, -1);
    va_end(arguments);
    return error_input(error, "%s:%" G_GUINT64_FORMAT ": %s", sheet->path, sheet->line, valid);
}

static int read_unit(Sheet *sheet)
{
    int first = getc_unlocked(sheet->file), second = sheet->utf16 ? getc_unlocked(sheet->file) : 0;
    if (first == EOF || second == EOF)
        return EOF;
    return sheet->utf16 == 0xfe ? first << 8 | second : second << 8 | first;
}

static gboolean read_line(Sheet *sheet, GError **error)
{
    gboolean follows_return = sheet->text->len > 0 && sheet->text->str[sheet->text->len - 1] == '\r';
    gboolean is_ascii = TRUE;
    int unit = read_unit(sheet);
    unit = follows_return && unit == '\n' ? read_unit(sheet) : unit;
    g_string_truncate(sheet->text, 0);
    sheet->line++;
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = read_unit(sheet)) {
        if (unit == 0 || sheet->text->len >= MOST_LINE_BYTES)
            return sheet_error(sheet, error, "this is not a text table. Export it as CSV.");
        is_ascii &= unit < 0x80 && unit != 0x1a;
        if (sheet->utf16)
            g_string_append_unichar(sheet->text, (gunichar)unit);
        else
            g_string_append_c(sheet->text, (char)unit);
    }
    if (ferror(sheet->file))
        return error_input(error, "cannot read %s: %s", sheet->path, g_strerror(errno));
    static const char *const plain[][2] = {{"\ufeff", ""}, {"\u200b", ""},  {"\u00a0", " "}, {"\u202f", " "},
                                           {"\x1a", ""},   {"\u2212", "-"}, {"\u00b5", "u"}, {"\u03bc", "u"}};
    for (gsize i = 0; !is_ascii && i < G_N_ELEMENTS(plain); i++)
        g_string_replace(sheet->text, plain[i][0], plain[i][1], 0);
    sheet->is_cut = unit == EOF;
    g_string_append_c(g_string_append_c(sheet->text, '\0'), (char)unit);
    return unit != EOF || sheet->text->len > 2;
}

/* The first kind that occurs outside quotes. */
static char guess_separator(const char *line)
{
    for (const char *kind = "\t;,|"; *kind; kind++) {
        gboolean quoted = FALSE;
        for (const char *at = line; *at; at++) {
            quoted ^= *at == '"';
            if (*at == *kind && !quoted)
                return *kind;
        }
    }
    return ' ';
}

/* In place. Gives the number of fields up to the last that is not empty. */
static guint split(Sheet *sheet)
{
    char *from = sheet->text->str, *to = from;
    guint filled = 0;
    g_ptr_array_set_size(sheet->fields, 0);
    for (gboolean more = TRUE; more; from++, to++) {
        char *field = to;
        from += strspn(from, " ");
        for (gboolean quoted = FALSE; *from && (quoted || *from != sheet->separator); from++) {
            if (*from != '"' || (quoted && from[1] == '"' && from++))
                *to++ = *from;
            else
                quoted = !quoted;
        }
        more = *from != '\0';
        *to = '\0';
        g_ptr_array_add(sheet->fields, g_strstrip(field));
        filled = *field ? sheet->fields->len : filled;
    }
    return filled;
}

gboolean sheet_next(Sheet *sheet, GError **error)
{
    while (read_line(sheet, error)) {
        if (!sheet->is_fixed)
            sheet->separator = guess_separator(sheet->text->str);
        guint filled = split(sheet);
        if (sheet->is_fixed && filled > sheet->columns && *sheet_text(sheet, 0) != '#')
            return sheet_error(sheet, error, "%u fields, but the header has %u.%s", filled, sheet->columns,
                               sheet->separator == ',' ? " With decimal commas, separate them by semicolons." : "");
        if (filled > 0)
            return TRUE;
    }
    if (sheet->doubted_line && !sheet->is_mark_sure && !(error && *error))
        return error_input(error,
                           "%s:%" G_GUINT64_FORMAT ": \"%c\" before three digits may mark decimals or thousands. Save "
                           "the file without thousands separators, or write one number with four decimals.",
                           sheet->path, sheet->doubted_line, sheet->decimal_mark);
    return FALSE;
}

void sheet_take_header(Sheet *sheet)
{
    sheet->is_fixed = TRUE;
    sheet->columns = sheet->fields->len;
}

gint sheet_find(const Sheet *sheet, const char *name)
{
    for (gint column = 0; *name && column < (gint)sheet->fields->len; column++) {
        const char *text = sheet_text(sheet, column);
        if (names_equal(text + (*text == '#'), name))
            return column;
    }
    return -1;
}

const char *sheet_text(const Sheet *sheet, gint column)
{
    return column >= 0 && column < (gint)sheet->fields->len ? sheet->fields->pdata[column] : "";
}

/* As 1,234 or 12 345 678, up to `end`. */
static gboolean is_grouped(const char *text, const char *end)
{
    text += *text == '-' || *text == '+';
    gsize lead = strspn(text, G_CSET_DIGITS);
    const char *at = text + lead;
    char mark = *at;
    if (lead == 0 || lead > 3 || *text == '0' || at >= end || !strchr(",.' ", mark) || mark == *end)
        return FALSE;
    while (at < end && *at == mark && strspn(at + 1, G_CSET_DIGITS) == 3)
        at += 4;
    return at == end;
}

static const char *find_decimal_mark(const char *text, gboolean is_count)
{
    const char *end = text + strlen(text), *mark = MAX(strrchr(text, ','), strrchr(text, '.'));
    return !mark || ((is_count || strchr(text, *mark) != mark) && is_grouped(text, end)) ? end : mark;
}

/* Spreadsheets pair commas with decimal points, and semicolons with decimal commas. */
static void note_decimal_mark(Sheet *sheet, const char *text, char mark)
{
    sheet->decimal_mark = mark;
    if (sheet->separator == (mark == '.' ? ',' : ';') || !is_grouped(text, text + strlen(text)))
        sheet->is_mark_sure = TRUE;
    else if (!sheet->doubted_line)
        sheet->doubted_line = sheet->line;
}

gboolean sheet_number(Sheet *sheet, gint column, gboolean is_count, double *number, GError **error)
{
    const char *text = sheet_text(sheet, column), *mark = find_decimal_mark(text, is_count);
    gboolean grouped = is_grouped(text, mark);
    char plain[MOST_NUMBER_BYTES] = "", *to = plain;
    for (const char *at = text; *at && strlen(text) < sizeof plain; at++)
        if (!grouped || at >= mark || !strchr(",.' ", *at))
            *to++ = at == mark ? '.' : *at;
    if (!units_read_number(plain, NULL, number, NULL))
        return *text ? sheet_error(sheet, error, "\"%.40s\" is not a number", text)
                     : sheet_error(sheet, error, "field %d is empty, and should be a number", column + 1);
    if (*mark && sheet->decimal_mark && *mark != sheet->decimal_mark)
        return sheet_error(sheet, error,
                           "\"%s\" has another decimal mark than the numbers before it. Save the file without "
                           "thousands separators.",
                           text);
    if (*mark)
        note_decimal_mark(sheet, text, *mark);
    return TRUE;
}
