"""The colours that mean the same on every page and in every plot.

They are from the Okabe-Ito palette, which stays distinct under the common kinds of colour blindness.
"""

GREEDY = "#d55e00"
# The best tree for each objective. One that is best for both takes the first.
BEST = {"depth": "#0072b2", "average": "#009e73"}
# For curves that have no colour of their own. Greedy's is not among them.
OTHERS = ("#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#000000", "#e69f00")
