// A prefix sum over the workgroup of group.glsl, as 16 rows of 16. A row's 17th word is its sum,
// and keeps the rows in different banks.
shared uint scan_rows[17 * 16];

// Sums stop at the largest int, so that one that is too large still looks it.
uint sl_add(uint a, uint b) { return min(a + b, 0x7fffffffu); }

// The sum of the values of the threads before this one. Every thread must call it.
uint sl_group_scan(uint value, out uint total) {
    uint row = THREAD / 16u;
    scan_rows[THREAD + row] = value;
    barrier();
    if (THREAD < 16u) {
        uint sum = 0u;
        for (uint i = 0u; i < 16u; i++) {
            uint next = scan_rows[THREAD * 17u + i];
            scan_rows[THREAD * 17u + i] = sum;
            sum = sl_add(sum, next);
        }
        scan_rows[THREAD * 17u + 16u] = sum;
    }
    barrier();
    uint before_row = 0u;
    total = 0u;
    for (uint i = 0u; i < 16u; i++) {
        before_row = i == row ? total : before_row;
        total = sl_add(total, scan_rows[i * 17u + 16u]);
    }
    uint before = sl_add(before_row, scan_rows[THREAD + row]);
    barrier();
    return before;
}
