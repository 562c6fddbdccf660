#include "app/report/export.h"

#include "app/report/table.h"
#include "app/text.h"

typedef struct style {
    void (*text)(FILE *out, const char *text); /* so that it stays text */
    void (*open)(FILE *out, uint32_t columns);
    void (*rule)(FILE *out, uint32_t columns); /* under the first row */
    const char *row_start, *between, *row_end, *close;
} style;

static void markdown_text(FILE *out, const char *text) {
    for (; *text; text++) {
        (void)fputs(strchr("\\`*_[]<>|&#!~$@", *text) ? "\\" : "", out);
        (void)fputc(sl_plain(*text), out);
    }
}

static void markdown_open(FILE *out, uint32_t columns) {
    (void)out;
    (void)columns;
}

static void markdown_rule(FILE *out, uint32_t columns) {
    (void)fputs("| --- |", out);
    for (uint32_t i = 0; i < columns; i++) {
        (void)fputs(" ---: |", out);
    }
    (void)fputc('\n', out);
}

static void latex_text(FILE *out, const char *text) {
    static const char named[] = "\\~^<>|";
    static const char *const names[] = {"backslash", "asciitilde", "asciicircum",
                                        "less",      "greater",    "bar"};
    for (; *text; text++) {
        const char *special = strchr(named, *text);
        if (special) {
            (void)fprintf(out, "\\text%s{}", names[special - named]);
        } else if (strchr("[*", *text) || (*text == '-' && text[1] == '-')) {
            /* After a row's end the first two would be its options, and two hyphens are a dash. */
            (void)fprintf(out, "{%c}{}", *text);
        } else {
            (void)fputs(strchr("#$%&_{}", *text) ? "\\" : "", out);
            (void)fputc(sl_plain(*text), out);
        }
    }
}

static void latex_open(FILE *out, uint32_t columns) {
    (void)fprintf(out, "\\noindent\\begin{tabular}{l*{%u}{r}}\n\\hline\n", columns);
}

static void latex_rule(FILE *out, uint32_t columns) {
    (void)columns;
    (void)fputs("\\hline\n", out);
}

typedef struct page {
    FILE *out;
    const style *style;
    uint32_t columns; /* but for that of the names */
} page;

static void paragraph(void *user, sl_tone tone, const char *line) {
    const page *self = user;
    (void)tone;
    self->style->text(self->out, line);
    (void)fputs("\n\n", self->out);
}

static void write_text(const page *self, const char *before, const char *text) {
    (void)fputs(before, self->out);
    self->style->text(self->out, text);
}

static void count_columns(void *user, const sl_table_cell *cell) {
    ((page *)user)->columns = cell->column;
}

static void write_cell(void *user, const sl_table_cell *cell) {
    const page *self = user;
    const sl_verdict *verdict = &cell->verdict;
    write_text(self, cell->column == 0 ? self->style->row_start : self->style->between, cell->text);
    if (*verdict->change) {
        const bool has_interval = strstr(verdict->interval, " to ") != NULL;
        const bool is_clear = verdict->tone == SL_BETTER || verdict->tone == SL_WORSE;
        write_text(self, " (", verdict->change);
        write_text(self, has_interval ? "; " : "", has_interval ? verdict->interval : "");
        write_text(self, is_clear ? "; " : "", is_clear ? verdict->words : "");
        (void)fputc(')', self->out);
    }
    (void)fputs(cell->ends_row ? self->style->row_end : "", self->out);
    if (cell->ends_row && cell->row == 0) {
        self->style->rule(self->out, self->columns);
    }
}

static void write_tables(const cJSON *results, page self) {
    const sl_lines lines = {paragraph, &self};
    sl_overall_lines(results, lines);
    for (sl_group group = {0}; sl_group_next(results, &group);) {
        sl_group_heading(results, group, lines);
        sl_table_walk(results, group, count_columns, &self);
        self.style->open(self.out, self.columns);
        sl_table_walk(results, group, write_cell, &self);
        (void)fputs(self.style->close, self.out);
        sl_group_notes(results, group, lines);
    }
}

bool sl_export_markdown(const sl_export *from, FILE *out, sl_error *error) {
    static const style markdown = {markdown_text, markdown_open, markdown_rule, "| ",
                                   " | ",         " |\n",        "\n"};
    (void)error;
    write_tables(from->results, (page){out, &markdown});
    return true;
}

bool sl_export_latex(const sl_export *from, FILE *out, sl_error *error) {
    static const style latex = {
        latex_text, latex_open, latex_rule, "", " & ", " \\\\\n", "\\hline\n\\end{tabular}\n\n"};
    (void)error;
    write_tables(from->results, (page){out, &latex});
    return true;
}
