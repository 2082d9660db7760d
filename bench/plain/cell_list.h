/* Keeps agents sorted by cell. Cells are as tall and deep as the radius of a search, but narrower along x,
 * where a row of them is one range of agents. */
#ifndef PLAIN_CELL_LIST_H
#define PLAIN_CELL_LIST_H

typedef struct {
    int agent, column;
} entry;

typedef struct {
    int count, rows, columns;
    /* Set by the caller, for each agent. */
    int *row, *column;
    /* After a sort: the first slot of each cell, and then the count; where each slot's agent was before. */
    int *start, *origin;
    /* The sort's own. */
    int *tallies, *row_start;
    entry *by_row;
} cell_list;

cell_list new_cell_list(int count, int rows, int columns);

/* Copies each of the `fields` arrays in the order of the cells. The result is the same for any number of threads. */
void sort_by_cell(const cell_list *list, int fields, float *const from[], float *const to[]);

#endif
