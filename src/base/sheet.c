#include "base/sheet.h"

#include <errno.h>

#include "base/names.h"
#include "base/text.h"
#include "base/units.h"

enum { BLOCK_BYTES = 16384, MOST_LINE_BYTES = 65536, MOST_NUMBER_BYTES = 64 };

static Sheet *sheet_new(const char *path, FILE *file)
{
    return heap_new(Sheet, g_intern_string(path), file, .block = g_string_new(NULL), .text = g_string_new(NULL),
                    .fields = g_ptr_array_new());
}

Sheet *sheet_open(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    return file ? sheet_new(path, file) : error_input_null(error, "cannot read %s: %s", path, g_strerror(errno));
}

Sheet *sheet_open_text(const char *name, const char *text)
{
    FILE *file = fmemopen((char *)text, strlen(text), "r");
    g_assert(file);
    Sheet *sheet = sheet_new(name, file);
    sheet->encoding = "UTF-8";
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    fclose(sheet->file);
    g_string_free(sheet->block, TRUE);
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

/* Returns FALSE at the end of the file. A block that is not text reads as a NUL, which read_line refuses. */
static gboolean read_block(Sheet *sheet)
{
    char bytes[2 * BLOCK_BYTES];
    gsize size = fread(bytes, 1, BLOCK_BYTES, sheet->file);
    /* Two bytes below 0x80 end a character, in UTF-8 and in UTF-16. */
    while (size >= BLOCK_BYTES && size < sizeof bytes && ((bytes[size - 2] | bytes[size - 1]) & 0x80) &&
           !feof(sheet->file) && !ferror(sheet->file))
        size += fread(bytes + size, 1, 4, sheet->file);
    GString *text = text_convert(bytes, size, &sheet->encoding);
    g_string_free(sheet->block, TRUE);
    sheet->block = text ? text : g_string_new_len("", 1);
    sheet->block_used = 0;
    return sheet->block->len > 0;
}

static int peek_byte(Sheet *sheet)
{
    return sheet->block_used < sheet->block->len || read_block(sheet) ? (guint8)sheet->block->str[sheet->block_used]
                                                                      : EOF;
}

static gboolean read_line(Sheet *sheet, GError **error)
{
    if (sheet->line_end == '\r' && peek_byte(sheet) == '\n')
        sheet->block_used++;
    g_string_truncate(sheet->text, 0);
    sheet->line++;
    int byte = 0;
    while ((byte = peek_byte(sheet)) != EOF && byte != '\n' && byte != '\r') {
        const char *part = sheet->block->str + sheet->block_used;
        gsize length = strcspn(part, "\r\n");
        if (byte == 0 || sheet->text->len + length > MOST_LINE_BYTES)
            return sheet_error(sheet, error, "this is not a text table. Export it as CSV.");
        g_string_append_len(sheet->text, part, (gssize)length);
        sheet->block_used += length;
    }
    sheet->block_used += byte != EOF;
    if (byte == EOF && ferror(sheet->file))
        return error_cannot_read(error, sheet->path);
    if (!g_str_is_ascii(sheet->text->str) || strchr(sheet->text->str, '\x1a')) {
        text_remove_invisible(sheet->text->str);
        /* The minus sign, and both forms of micro. */
        text_replace(sheet->text->str, "\u2212", "-");
        text_replace(sheet->text->str, "\u00b5", "u");
        text_replace(sheet->text->str, "\u03bc", "u");
    }
    sheet->line_end = byte;
    return byte != EOF || *sheet->text->str;
}

/* Returns the first of these separators that occurs outside quotes. */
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

/* Splits the line in place. Returns the number of fields up to the last that is not empty. */
static guint split(Sheet *sheet)
{
    char *from = sheet->text->str, *to = from;
    guint filled = 0;
    g_ptr_array_set_size(sheet->fields, 0);
    for (gboolean more = TRUE; more; from++, to++) {
        char *field = to;
        while (*from == ' ')
            from++;
        for (gboolean quoted = FALSE; *from && (quoted || *from != sheet->separator); from++) {
            if (*from != '"' || (quoted && from[1] == '"' && from++))
                *to++ = *from;
            else
                quoted = !quoted;
        }
        more = *from != '\0';
        *to = '\0';
        while (g_ascii_isspace(*field))
            field++;
        g_ptr_array_add(sheet->fields, g_strchomp(field));
        filled = *field ? sheet->fields->len : filled;
    }
    return filled;
}

gboolean sheet_next(Sheet *sheet, GError **error)
{
    while (read_line(sheet, error)) {
        if (!sheet->has_header)
            sheet->separator = guess_separator(sheet->text->str);
        guint filled = split(sheet);
        if (sheet->has_header && filled > sheet->columns && *sheet_text(sheet, 0) != '#')
            return sheet_error(sheet, error, "%u fields, but the header has %u.%s", filled, sheet->columns,
                               sheet->separator == ',' ? " With decimal commas, separate them by semicolons." : "");
        if (filled > 0)
            return TRUE;
    }
    if (sheet->ambiguous_line && !sheet->is_mark_confirmed && !(error && *error))
        return error_input(error,
                           "%s:%" G_GUINT64_FORMAT ": \"%c\" before three digits may mark decimals or thousands. Save "
                           "the file without thousands separators, or write one number with four decimals.",
                           sheet->path, sheet->ambiguous_line, sheet->decimal_mark);
    return FALSE;
}

void sheet_take_header(Sheet *sheet)
{
    sheet->has_header = TRUE;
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

/* True if the text up to `end` has thousands separators, as 1,234 or 12 345 678. */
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
        sheet->is_mark_confirmed = TRUE;
    else if (!sheet->ambiguous_line)
        sheet->ambiguous_line = sheet->line;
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
