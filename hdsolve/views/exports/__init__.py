"""Files for other programs: graphs, LaTeX and mixed-integer programs."""
