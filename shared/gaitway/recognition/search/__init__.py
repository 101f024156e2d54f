"""Tables that hold a gallery in memory, and the kernels that shortlist a large one."""
