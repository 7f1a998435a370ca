"""Query trees as people use them: named nodes, their stored form, and the steps of following one."""
