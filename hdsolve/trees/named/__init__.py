"""Trees as users hold them: named nodes, their stored form, and the steps of following one."""
