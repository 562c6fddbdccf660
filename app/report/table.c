#include "app/report/table.h"

#include "app/text.h"

#include <sys/param.h>

enum { MAX_COLUMNS = 64, GAP = 2 };

typedef struct walk {
    const cJSON *results;
    void (*visit)(void *user, const sl_table_cell *cell);
    void *user;
    uint32_t width, count; /* of a row, and the cells so far */
} walk;

/* With only one of `figure` and `member`, the cell has its name. */
static void visit_cell(walk *self, const sl_metric_row *figure, const sl_member *member,
                       const char *corner) {
    sl_label value;
    const uint32_t column = self->count % self->width;
    sl_table_cell cell = {self->count++ / self->width, column, column + 1 == self->width, corner};
    if (figure && member) {
        value = sl_metric_label(figure->unit, sl_result_number(member->run, figure->key));
        cell.text = value.text;
        cell.verdict = sl_verdict_of(figure, member->comparison);
    } else if (figure || member) {
        cell.text = figure ? figure->label : sl_run_label(self->results, member->run);
    }
    self->visit(self->user, &cell);
}

void sl_table_walk(const cJSON *results, sl_group group,
                   void (*visit)(void *user, const sl_table_cell *cell), void *user) {
    const bool is_long = sl_group_is_long(results, group);
    const sl_metric_row *figures[MAX_COLUMNS] = {NULL}; /* the first stands for the names */
    uint32_t count = 1;
    for (const sl_metric_row *row = sl_metric_rows; row->label && count < MAX_COLUMNS; row++) {
        if ((row->is_headline || !is_long) && sl_metric_is_shown(row, group)) {
            figures[count++] = row;
        }
    }
    walk self = {results, visit, user, is_long ? count : group.count + 1};
    for (uint32_t i = 0; i < count; i++) {
        visit_cell(&self, figures[i], NULL, is_long ? "Run" : "Figure");
        for (sl_member member = {0}; !is_long && sl_member_next(group, &member);) {
            visit_cell(&self, figures[i], &member, NULL);
        }
    }
    for (sl_member member = {0}; is_long && sl_member_next(group, &member);) {
        for (uint32_t i = 0; i < count; i++) {
            visit_cell(&self, figures[i], &member, NULL);
        }
    }
}

/* A column's name stands over its values and their changes together. */
typedef struct layout {
    FILE *out;
    struct widths {
        int name, value, change;
    } columns[MAX_COLUMNS];
} layout;

/* Bytes that continue a UTF-8 character take no column. */
static int text_width(const char *text) {
    int width = 0;
    for (; *text; text++) {
        width += (*text & 0xc0) != 0x80;
    }
    return width;
}

static void measure_cell(void *user, const sl_table_cell *cell) {
    struct widths *widths = &((layout *)user)->columns[cell->column];
    int *own = cell->row == 0 ? &widths->name : &widths->value;
    *own = MAX(*own, text_width(cell->text));
    if (*cell->verdict.change) {
        widths->change = MAX(widths->change, GAP + text_width(cell->verdict.change));
    }
}

static void print_text(FILE *out, const char *text) {
    for (; *text; text++) {
        (void)fputc(sl_plain(*text), out);
    }
}

static void print_cell(void *user, const sl_table_cell *cell) {
    const layout *self = user;
    const struct widths *widths = &self->columns[cell->column];
    const int change = cell->row > 0 ? widths->change : 0;
    const int room =
        MAX(widths->name, widths->value + widths->change) - change - text_width(cell->text);
    (void)fprintf(self->out, "%*s", cell->column > 0 ? 2 * GAP + room : 0, "");
    print_text(self->out, cell->text);
    (void)fprintf(self->out, "%*s%s", cell->column > 0 ? change : room, cell->verdict.change,
                  cell->ends_row ? "\n" : "");
}

static void print_line(void *out, sl_tone tone, const char *line) {
    (void)tone;
    print_text(out, line);
    (void)fputc('\n', out);
}

void sl_tables_print(const cJSON *results, FILE *out) {
    const sl_lines lines = {print_line, out};
    for (sl_group group = {0}; sl_group_next(results, &group);) {
        layout table = {out};
        (void)fputs(group.first_index > 0 ? "\n" : "", out);
        sl_group_heading(results, group, lines);
        (void)fputc('\n', out);
        sl_table_walk(results, group, measure_cell, &table);
        sl_table_walk(results, group, print_cell, &table);
        (void)fputc('\n', out);
        sl_group_verdicts(results, group, lines);
        sl_group_notes(results, group, lines);
    }
    uint32_t count = 0;
    sl_overall_lines(results, (sl_lines){sl_count_line, &count});
    (void)fputs(count > 0 ? "\n" : "", out);
    sl_overall_lines(results, lines);
}
